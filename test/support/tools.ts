export { hasTool, toolPath } from "../../harness/tools.ts";
