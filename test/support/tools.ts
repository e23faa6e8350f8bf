export { hasTool, toolPath } from "../../bench/servers/tools.ts";
