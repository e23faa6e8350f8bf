import { once } from "node:events";
import tls from "node:tls";
import { admissionRequest, admissionReview } from "./requests.ts";

/** The bytes of one HTTP request for a review. */
export function rawReview(input, path = "/validate?timeout=30s") {
  const body = JSON.stringify(admissionReview(admissionRequest(input)));
  return `POST ${path} HTTP/1.1\r\nHost: sluice\r\nContent-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
}

/** One TLS connection, for tests that decide when it sends and closes. `received` is all that has come back. */
export async function openConnection(gateway, options = {}) {
  const socket = tls
    .connect({ host: "127.0.0.1", port: gateway.port, ca: gateway.ca(), ...options })
    .setEncoding("utf8");
  const connection = { socket, received: "", closed: new Promise((resolve) => socket.once("close", resolve)) };
  socket.on("data", (chunk) => (connection.received += chunk));
  await once(socket, "secureConnect");
  socket.on("error", () => undefined);
  return connection;
}
