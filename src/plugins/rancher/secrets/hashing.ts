// A hash takes a few tenths of a second. It runs on a thread of its own, one at a time for each worker: `crypto.pbkdf2`
// would use libuv's four threads, which every worker shares with the file reads and DNS lookups of the whole process.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { PBKDF2_BYTES } from "./hash-forms.ts";
import { Turns } from "./turns.ts";

const PARAMETERS = { rounds: 210_000, bytes: PBKDF2_BYTES, digest: "sha3-512" };
const MAX_WAITING = 32;

// On Linux a priority belongs to the thread, so reviews get the processor first. Elsewhere it would slow the process.
const THREAD_SOURCE = `
  const { parentPort, workerData: { password, salt, rounds, bytes, digest } } = require("node:worker_threads");
  const os = require("node:os");
  if (process.platform === "linux") os.setPriority(Math.min(os.getPriority() + 5, 19));
  parentPort.postMessage(require("node:crypto").pbkdf2Sync(password, salt, rounds, bytes, digest));
`;

const turns = new Turns(MAX_WAITING, "too many passwords are waiting to be hashed: try again shortly");

/** PBKDF2-HMAC-SHA3-512, as Rancher checks it at login. */
export function hashPassword(password: Uint8Array, salt: Uint8Array, signal: AbortSignal): Promise<Buffer> {
  return turns.take(signal, async () => {
    // A small Buffer is a view of a shared pool, all of which would be copied to the thread.
    const workerData = { password: Uint8Array.from(password), salt: Uint8Array.from(salt), ...PARAMETERS };
    const thread = new Worker(THREAD_SOURCE, { eval: true, execArgv: [], workerData });
    const [hash] = (await once(thread, "message")) as [Uint8Array];
    return Buffer.from(hash);
  });
}
