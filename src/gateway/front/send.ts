import type { ServerResponse } from "node:http";
import type { Answer } from "../../admission/answers.ts";

const OK_HEAD = "HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: ";

function sendThroughResponse(response: ServerResponse, { status, body }: Answer, close: boolean): void {
  const headers = ["content-type", "application/json", "content-length", String(body.length)];
  if (close) headers.push("connection", "close");
  // kube-apiserver then tries again within its deadline, where it would otherwise fail the write or, under Ignore, admit it.
  if (status === 429) headers.push("retry-after", "1");
  response.sendDate = false;
  response.writeHead(status, headers).end(body, "latin1");
}

/**
 * The usual answer goes to the socket in one write: `end` would check and join the same headers each time, and write twice.
 * On `finish`, Node's server turns to the connection's next request. An answer that must wait its turn has no socket yet.
 */
export function send(response: ServerResponse, answer: Answer, close: boolean): void {
  const { socket, shouldKeepAlive, req } = response;
  if (!socket || answer.status !== 200 || close || !shouldKeepAlive || req.httpVersionMinor !== 1) {
    return sendThroughResponse(response, answer, close);
  }
  socket.write(`${OK_HEAD}${answer.body.length}\r\n\r\n${answer.body}`, "latin1");
  response.emit("finish");
}
