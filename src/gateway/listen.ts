import { once } from "node:events";
import type { AddressInfo, Server } from "node:net";
import { InputError, messageOf } from "../base/errors.ts";
import type { Address } from "./settings.ts";

/** A burst of writes opens a connection for each. */
const BACKLOG = 4096;

/** Resolves to the address, whose port the system chooses if asked for 0. */
export async function listen(server: Server, { host, port }: Address, flag: string): Promise<string> {
  try {
    await once(server.listen({ host, port, backlog: BACKLOG }), "listening");
  } catch (error) {
    throw new InputError(`${flag}: ${messageOf(error)}`);
  }
  const bound = server.address() as AddressInfo;
  return `${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}`;
}
