import type { Server, Socket } from "node:net";
import { nowMs } from "../../base/clock.ts";

/** kube-apiserver keeps an idle connection for 90 s, and does not retry a call that meets one being closed. */
export const IDLE_MS = 120_000;
const SWEEP_MS = 5000;

interface Upload {
  abandon(): void;
}

export interface Connection<U extends Upload> {
  readonly socket: Socket;
  /** The request whose body is arriving. */
  receiving: U | undefined;
  /** Requests whose body is in and whose answer is not yet out. */
  judging: number;
  /** It has had an answer from the pool, so it is probably an API server's. */
  proven: boolean;
  activeMs: number;
}

const peerOf = (socket: Socket) => `${socket.remoteAddress} ${socket.remotePort}`;

/** Bounds the open connections. At the limit it closes the least useful one rather than turn the newcomer away. */
export class Connections<U extends Upload> {
  readonly #handshaking = new Map<string, Connection<U>>();
  readonly #established = new Map<Socket, Connection<U>>();
  readonly #onEvicted: () => void;

  constructor(server: Server, max: number, onEvicted: () => void, idleMs = IDLE_MS) {
    this.#onEvicted = onEvicted;
    const track = <Key>(table: Map<Key, Connection<U>>, key: Key, socket: Socket) => {
      const connection: Connection<U> = { socket, receiving: undefined, judging: 0, proven: false, activeMs: nowMs() };
      table.set(key, connection);
      socket.once("close", () => {
        if (table.get(key) === connection) table.delete(key);
        connection.receiving?.abandon();
      });
    };
    server.on("connection", (socket: Socket) => {
      if (this.size >= max && !this.#evictOne()) socket.destroy();
      else track(this.#handshaking, peerOf(socket), socket);
    });
    server.prependListener("secureConnection", (socket: Socket) => {
      this.#handshaking.delete(peerOf(socket));
      track(this.#established, socket, socket);
    });
    // One sweep is cheaper than Node's keep-alive timer, which is set and cleared for every request.
    const sweep = setInterval(() => this.#closeIdle(idleMs), Math.min(SWEEP_MS, idleMs)).unref();
    server.once("close", () => clearInterval(sweep));
  }

  get size(): number {
    return this.#handshaking.size + this.#established.size;
  }

  of(socket: Socket): Connection<U> | undefined {
    return this.#established.get(socket);
  }

  receiving(): U[] {
    return [...this.#established.values()].flatMap(({ receiving }) => receiving ?? []);
  }

  /** Those with no request under way. */
  closeUnused(): void {
    for (const { socket, judging, receiving } of this.#all()) if (judging === 0 && !receiving) socket.destroySoon();
  }

  #closeIdle(idleMs: number): void {
    const before = nowMs() - idleMs;
    for (const { socket, judging, activeMs } of this.#all()) if (judging === 0 && activeMs <= before) socket.destroy();
  }

  #all(): Connection<U>[] {
    return [...this.#handshaking.values(), ...this.#established.values()];
  }

  #evictOne(): boolean {
    let victim: Connection<U> | undefined;
    for (const candidate of this.#all()) {
      if (candidate.judging > 0 || candidate.socket.destroyed) continue;
      const lessUseful =
        !victim || (candidate.proven === victim.proven ? candidate.activeMs < victim.activeMs : victim.proven);
      if (lessUseful) victim = candidate;
    }
    victim?.socket.destroy();
    this.#onEvicted();
    return victim !== undefined;
  }
}
