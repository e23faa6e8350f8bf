// Usage: floor.js CERTIFICATE KEY PORT. The least that a webhook on Node can do: read the body, answer a constant.
import { readFileSync } from "node:fs";
import { createServer } from "node:https";

const [certificate = "", key = "", port] = process.argv.slice(2);
const answer = JSON.stringify({ response: { allowed: true } });

createServer({ cert: readFileSync(certificate), key: readFileSync(key) }, (request, response) => {
  request.on("end", () => response.writeHead(200, ["content-length", `${answer.length}`]).end(answer));
  request.resume();
}).listen(Number(port), "127.0.0.1");
