export { unusedPort } from "../../harness/daemon.ts";
