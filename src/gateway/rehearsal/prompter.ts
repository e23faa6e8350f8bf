// The caller in a rehearsal.
import { connect, type TLSSocket } from "node:tls";
import { sampleReview } from "./samples.ts";

export const LOOPBACK = "127.0.0.1";

const SAMPLES = 28;
/** A lone review, a few and a crowd each take their own way through the pool. */
const SCENES = [
  { connections: 1, reviews: 150 },
  { connections: 3, reviews: 150 },
  { connections: 12, reviews: 300 },
];

function requestOf(serial: number, round: number): Buffer {
  const body = sampleReview(serial, round);
  // A mutated update is compared with the stored pod, and so all of a real one would be parsed from then on.
  const phase = serial % 4 === 0 ? "mutate" : "validate";
  const head = `POST /${phase}?timeout=60s HTTP/1.1\r\nHost: rehearsal\r\n`;
  return Buffer.from(`${head}Content-Length: ${Buffer.byteLength(body)}\r\nAccept: application/json\r\n\r\n${body}`);
}

/** Sends one request at a time, until there is none left or the socket closes. */
function drive(socket: TLSSocket, take: () => Buffer | undefined): Promise<unknown> {
  return new Promise((done) => {
    function next(): void {
      const request = take();
      if (request && !socket.destroyed) socket.write(request);
      else done(socket.off("data", next));
    }
    socket.on("data", next).once("close", done);
    next();
  });
}

/** Resolves to the number of reviews that were admitted. */
export async function prompt(port: number, round: number, signal: AbortSignal): Promise<number> {
  const requests = Array.from({ length: SAMPLES }, (_, serial) => requestOf(serial, round));
  const sockets: TLSSocket[] = [];
  let admitted = 0;
  const count = (answer: Buffer) => (admitted += Number(answer.includes('"allowed":true')));
  const hangUp = () => sockets.forEach((socket) => socket.destroy());
  // The peer is this process, whatever names its certificate has.
  const dial = () => connect({ host: LOOPBACK, port, rejectUnauthorized: false }).on("error", hangUp);
  signal.addEventListener("abort", hangUp);
  for (const { connections, reviews } of SCENES) {
    let left = reviews;
    while (sockets.length < connections && !signal.aborted) sockets.push(dial().setNoDelay(true).on("data", count));
    await Promise.all(sockets.map((it) => drive(it, () => (left-- > 0 ? requests[left % SAMPLES] : undefined))));
  }
  signal.removeEventListener("abort", hangUp);
  hangUp();
  return admitted;
}
