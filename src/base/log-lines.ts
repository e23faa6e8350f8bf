import { subscribe } from "node:diagnostics_channel";
import {
  BroadcastChannel,
  getEnvironmentData,
  receiveMessageOnPort,
  setEnvironmentData,
  threadId,
  type MessagePort,
  type Worker,
} from "node:worker_threads";
import { Outlet } from "./outlet.ts";

/** How much may wait to be written, in characters, over all threads. */
export const LOG_ROOM = 4 * 2 ** 20;

const COUNTS = "sluice.log.counts";
const [HELD, DROPPED] = [0, 1];

/** JSON allows these, but half a surrogate pair stops jq, and the others break or reorder the line in some readers. */
const TROUBLESOME = /\\\\|\\ud[89a-f]..|[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;

function harmless(found: string): string {
  if (found.length === 1) return `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return found === "\\\\" ? found : "\ufffd";
}

const weightOf = (line: string) => BigInt(line.length + 64);
const channelOf = (thread: number) => new BroadcastChannel(`sluice.log.${thread}`).unref();

/** A line in the logger's format, for what is written whatever the level. */
export const jsonLine = (level: string, fields: object, msg: string): string =>
  `${JSON.stringify({ level, time: new Date().toISOString(), ...fields, msg })}\n`;

/** Hands on the lines of each thread that this one starts. Returns a function that collects those still on their way. */
function relayThreads(deliver: (line: string) => void): () => void {
  const channels = new Set<BroadcastChannel>();
  const collect = (channel: BroadcastChannel) => {
    for (let got; (got = receiveMessageOnPort(channel as unknown as MessagePort));) deliver(got.message as string);
  };
  // Unlike the process's `worker` event, this comes before the thread can have said anything.
  subscribe("worker_threads", (event) => {
    const { worker } = event as { worker: Worker };
    const channel = channelOf(worker.threadId);
    channels.add(channel);
    channel.onmessage = (message) => deliver((message as { data: string }).data);
    worker.once("exit", () => {
      collect(channel);
      channels.delete(channel);
      channel.close();
    });
  });
  return () => channels.forEach(collect);
}

/**
 * The way from any thread to standard error. The first thread to log does all the writing, so that lines never mix. The
 * threads that it starts post theirs, which takes no lock and no turn of their event loop: they can be ended at any point.
 */
class LogLines {
  readonly #counts: BigInt64Array;
  readonly #deliver: (line: string) => void;
  #toldDropped = 0;

  constructor() {
    const inherited = getEnvironmentData(COUNTS) as BigInt64Array | undefined;
    this.#counts = inherited ?? new BigInt64Array(new SharedArrayBuffer(16));
    setEnvironmentData(COUNTS, this.#counts);
    if (inherited) {
      const channel = channelOf(threadId);
      this.#deliver = (line) => channel.postMessage(line);
      process.on("exit", relayThreads(this.#deliver));
    } else {
      const outlet = new Outlet((written) => this.#release(written));
      this.#deliver = (line) => outlet.add(line);
      process.on("exit", relayThreads(this.#deliver)).on("exit", () => outlet.finish());
    }
  }

  get dropped(): number {
    return Number(Atomics.load(this.#counts, DROPPED));
  }

  /** Drops the line if more than `room` would then be waiting. */
  write(json: string, room = LOG_ROOM): void {
    const line = json.replace(TROUBLESOME, harmless);
    const weight = weightOf(line);
    if (Atomics.load(this.#counts, HELD) + weight > room) return void Atomics.add(this.#counts, DROPPED, 1n);
    // In this order, a thread that is ended in between takes no room with it.
    this.#deliver(line);
    Atomics.add(this.#counts, HELD, weight);
  }

  #release(written: readonly string[]): void {
    const weight = written.reduce((sum, line) => sum + weightOf(line), 0n);
    const held = Atomics.sub(this.#counts, HELD, weight) - weight;
    const dropped = this.dropped - this.#toldDropped;
    if (dropped === 0 || held > LOG_ROOM / 4) return;
    this.#toldDropped += dropped;
    this.write(jsonLine("warn", { dropped }, "log lines were dropped, as standard error did not take them"), Infinity);
  }
}

let lines: LogLines | undefined;

export const logLines = (): LogLines => (lines ??= new LogLines());
