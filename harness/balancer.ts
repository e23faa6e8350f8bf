import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

export interface Balancer {
  readonly port: number;
  /** Names the loopback ports that get new connections. Open ones stay where they are. */
  setBackends(ports: readonly number[]): void;
  close(): Promise<void>;
}

/** Balances TCP as a Service does: by connection, in turn, and with no second try. */
export async function startBalancer(): Promise<Balancer> {
  const open = new Set<Socket>();
  let backends: readonly number[] = [];
  let turn = 0;

  function forward(from: Socket, to: Socket) {
    open.add(from);
    from.pipe(to);
    from.on("error", () => (to.connecting ? to.destroy() : to.resetAndDestroy()));
    from.on("close", () => open.delete(from));
  }

  const options = { allowHalfOpen: true, noDelay: true };
  const server = createServer(options, (caller) => {
    const port = backends[turn++ % backends.length];
    if (port === undefined) {
      caller.on("error", () => caller.destroy()).resetAndDestroy();
      return;
    }
    const backend = connect({ host: "127.0.0.1", port, ...options });
    forward(caller, backend);
    forward(backend, caller);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    port: (server.address() as AddressInfo).port,
    setBackends(ports) {
      backends = [...ports];
    },
    async close() {
      server.close();
      for (const socket of open) socket.destroy();
      await once(server, "close");
    },
  };
}
