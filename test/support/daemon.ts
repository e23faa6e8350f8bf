export { unusedPort } from "../../bench/servers/daemon.ts";
