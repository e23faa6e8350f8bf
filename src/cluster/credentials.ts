import { createSecureContext } from "node:tls";
import { readText } from "../documents/read.ts";
import { InputError, messageOf } from "../base/errors.ts";
import type { Logger } from "../base/log.ts";

export interface Credentials {
  token?: string;
  /** A client certificate and its key, in PEM. */
  cert?: string;
  key?: string;
  /** When to load them again, on the clock of `Date.now`. */
  refreshAt: number;
}

export type LoadCredentials = () => Promise<Credentials>;

/** Given in place, or in a file that may be rotated. */
export type Material = { text: string } | { file: string } | undefined;

const REREAD_MS = 60_000;
const RETRY_MS = 5_000;

export async function readMaterial(material: Material): Promise<string | undefined> {
  return material && ("text" in material ? material.text : readText(material.file));
}

/** Finds at once what would otherwise fail every call with an obscure error. */
export function checked(credentials: Credentials, origin: string): Credentials {
  const { token, cert, key } = credentials;
  if (token !== undefined && !/^[ -~]+$/.test(token)) {
    throw new InputError(`${origin}: the token is empty, or is not one line of ASCII text`);
  }
  if (cert === undefined && key === undefined) return credentials;
  if (!cert || !key) throw new InputError(`${origin}: a client certificate and its key must be given together`);
  try {
    createSecureContext({ cert, key });
  } catch (error) {
    throw new InputError(`${origin}: the client certificate and key are not a matching PEM pair (${messageOf(error)})`);
  }
  return credentials;
}

export function storedCredentials(
  from: { token?: Material; cert?: Material; key?: Material },
  origin: string,
): LoadCredentials {
  return async () => {
    const [token, cert, key] = await Promise.all([from.token, from.cert, from.key].map(readMaterial));
    return checked({ token: token?.trim(), cert, key, refreshAt: Date.now() + REREAD_MS }, origin);
  };
}

/** Concurrent calls share one load, and a load that fails leaves the last good credentials in use. */
export class CredentialCache {
  #loading: Promise<Credentials> | undefined;

  constructor(
    private held: Credentials,
    private readonly load: LoadCredentials,
    private readonly log: Logger,
  ) {}

  current(): Credentials | Promise<Credentials> {
    return Date.now() < this.held.refreshAt ? this.held : this.#reload();
  }

  /** After a 401. Resolves to whether there now are other credentials to try. */
  async replace(refused: Credentials): Promise<boolean> {
    const { token, cert } = refused === this.held ? await this.#reload() : this.held;
    return token !== refused.token || cert !== refused.cert;
  }

  #reload(): Promise<Credentials> {
    return (this.#loading ??= this.load()
      .catch((error: unknown) => {
        this.log.warn({ cause: messageOf(error) }, "cannot refresh the credentials for the API server");
        return { ...this.held, refreshAt: Date.now() + RETRY_MS };
      })
      .then((loaded) => {
        this.#loading = undefined;
        return (this.held = loaded);
      }));
  }
}
