export { serveQueue as default } from "../src/gateway/worker/loop.ts";
