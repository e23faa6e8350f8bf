// The wire must cut any bytes into the requests that Node's own server would, however they arrive.
import { once } from "node:events";
import { createServer } from "node:https";
import tls from "node:tls";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { certificatesToPem, keyToPem } from "../../../src/base/x509.ts";
import { issueAuthority } from "../../../src/certs/issue.ts";
import { Wire } from "../../../src/gateway/front/wire.ts";

let own, reference;

/** `hear` gives a connection's whole requests, once it has closed. */
async function serve(attach) {
  const { certificate, key } = await issueAuthority({ keyType: "ecdsa", caLifetimeSeconds: 3600 });
  const server = createServer({ cert: certificatesToPem([certificate]), key: keyToPem(key), requireHostHeader: false });
  let heard = [];
  attach(server, (url, chunks) => heard.push(`${url} ${Buffer.concat(chunks).toString("latin1")}`));
  await once(server.listen(0, "127.0.0.1"), "listening");
  async function hear(pieces) {
    heard = [];
    const socket = tls.connect({ host: "127.0.0.1", port: server.address().port, rejectUnauthorized: false });
    const [[served]] = await Promise.all([once(server, "secureConnection"), once(socket, "secureConnect")]);
    const closed = new Promise((resolve) => served.once("close", resolve));
    socket.on("error", () => undefined).resume();
    // Each is a TLS record, and so a read, of its own.
    for (const piece of pieces) await new Promise((resolve) => socket.write(piece, "latin1", resolve));
    socket.end();
    await closed;
    return heard;
  }
  return { server, hear };
}

beforeAll(async () => {
  own = await serve((server, onWhole) =>
    server.on("secureConnection", (socket) =>
      Wire.attach(socket, ({ url }) => {
        const chunks = [];
        return {
          receive: (chunk) => chunks.push(chunk),
          end: (last) => onWhole(url, last ? [...chunks, last] : chunks),
        };
      }),
    ),
  );
  reference = await serve((server, onWhole) =>
    server.on("secureConnection", (socket) => {
      // What the parser has pushed counts, whether or not the stream lives to pass it on.
      const { onIncoming } = socket.parser;
      socket.parser.onIncoming = (request, keepsAlive) => {
        const chunks = [];
        request.push = (chunk) => (chunk ? chunks.push(chunk) : onWhole(request.url, chunks), true);
        return onIncoming(request, keepsAlive);
      };
    }),
  );
});
afterAll(() => [own, reference].forEach(({ server }) => server.close()));

const plain = (body, length = body.length, url = "/a") =>
  `POST ${url} HTTP/1.1\r\nHost: h\r\nContent-Length: ${length}\r\nAccept: */*\r\n\r\n${body}`;

const body = fc.oneof(
  fc.string({ unit: fc.constantFrom("a", "0", "\r\n", "\xff") }),
  fc.constantFrom("", plain("inner"), "x".repeat(20_000)),
);
const inChunks = (text) =>
  `POST /c HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n${text && `${text.length.toString(16)}\r\n${text}\r\n`}0\r\nContent-Length-Of: 1\r\n\r\n`;
const ODD = [
  inChunks,
  (text) => plain(text, `00${text.length}`),
  (text) => plain(text, `0000000000${text.length}`),
  (text) => plain(text, `+${text.length}`),
  (text) => plain(text, `${text.length} `),
  (text) => plain(text, ""),
  (text) => plain(text, text.length + 3),
  (text) => plain(text, "9".repeat(25)),
  (text) => plain(text, `${text.length}\r\nContent-Length: 1`),
  (text) => plain(text, `${text.length}\r\nTransfer-Encoding: chunked`),
  (text) => plain(text, `${text.length}\r\nConnection: close`),
  (text) => plain(text).replace("HTTP/1.1", "HTTP/1.0"),
  (text) => plain(text).replace("POST", "GET"),
  (text) => plain(text).replace("Host: h", "Host:   h\xe9  "),
  (text) => plain(text).replace("Host: h", "Host: h\r\nX: 1".repeat(40)),
  (text) => `\r\n${plain(text)}`,
  (text) => `P${plain(text)}`,
];
const request = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(body, fc.nat(5)).map(([text, at]) => plain(text, undefined, `/${at >> 1}`)) },
  { weight: 1, arbitrary: fc.tuple(body, fc.constantFrom(...ODD)).map(([text, write]) => write(text)) },
);

/** A request whole, in two, or joined to the next. Some cuts fall where its body begins. */
const arrival = fc.tuple(request, fc.oneof(fc.constantFrom("whole", "whole", "joined", "at the body"), fc.nat(90)));

function piecesOf(arrivals) {
  const pieces = [""];
  for (const [text, how] of arrivals) {
    const at = how === "at the body" ? text.indexOf("\r\n\r\n") + 4 : typeof how === "number" ? how : text.length;
    pieces.push(pieces.pop() + text.slice(0, at));
    if (how !== "joined") pieces.push(text.slice(at), "");
  }
  return pieces.filter(Boolean);
}

test("any bytes give the requests that Node's own server finds in them", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(arrival, { minLength: 3, maxLength: 12 }), async (arrivals) => {
      const pieces = piecesOf(arrivals);
      expect(await own.hear(pieces)).toEqual(await reference.hear(pieces));
    }),
    { seed: Number(process.env.FUZZ_SEED ?? 15), numRuns: Math.max(300, Number(process.env.FUZZ_RUNS ?? 0) / 200) },
  );
});

test("a head goes to the parser once, whatever lengths follow, unless it carries a trace", async () => {
  const onHead = vi.spyOn(Wire.prototype, "onHead");
  const bodies = ["a", "b".repeat(40_000), "", "c".repeat(12)];
  expect(await own.hear(bodies.map((text) => plain(text)))).toEqual(bodies.map((text) => `/a ${text}`));
  expect(onHead).toHaveBeenCalledTimes(1);
  const traced = plain("a", "1\r\nTraceparent: 00-1");
  expect(await own.hear([traced, traced])).toEqual(["/a a", "/a a"]);
  expect(onHead).toHaveBeenCalledTimes(3);
});
