import { createServer, type Server } from "node:http";
import type { Registry } from "prom-client";
import { messageOf } from "../base/errors.ts";

export interface Probes {
  /** What keeps a review from being judged now. */
  unready(): string[];
  /** What only a restart can mend. */
  dead(): string[];
}

interface Page {
  status: number;
  text: string;
  type?: string;
}

const probePage = (faults: string[]): Page =>
  faults.length > 0 ? { status: 503, text: `${faults.join("\n")}\n` } : { status: 200, text: "ok\n" };

/** `/metrics`, `/livez` and `/readyz`, in plain HTTP. */
export function createProbeServer(registry: Registry, probes: Probes): Server {
  async function render(path: string | undefined): Promise<Page> {
    if (path === "/readyz") return probePage(probes.unready());
    if (path === "/livez") return probePage(probes.dead());
    if (path === "/metrics") return { status: 200, text: await registry.metrics(), type: registry.contentType };
    return { status: 404, text: "the paths here are /metrics, /livez and /readyz\n" };
  }
  return createServer(
    { headersTimeout: 5000, requestTimeout: 10_000, connectionsCheckingInterval: 1000 },
    (request, response) => {
      void render(request.url?.split("?")[0])
        .catch((error: unknown): Page => ({ status: 500, text: `${messageOf(error)}\n` }))
        .then(({ status, text, type = "text/plain; charset=utf-8" }) =>
          response.writeHead(status, { "content-type": type }).end(text),
        );
    },
  );
}
