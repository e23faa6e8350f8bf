// Tells the API server's calls from anybody else's, by the secret in the registered path.
import { createHash } from "node:crypto";
import { nowMs } from "../base/clock.ts";
import { pause } from "../base/retry.ts";
import type { ApiClient } from "../cluster/api.ts";
import { readConfigurations } from "./configurations.ts";
import { PREVIOUS_SECRET_ANNOTATION } from "./own-configuration.ts";
import { ageMsOf, secretIn } from "./paths.ts";

/** A failed call shows its URL to the requester, so a secret is not kept for long. */
export const SECRET_LIFE_MS = 5 * 60_000;
const PREVIOUS_LIFE_MS = 30_000;
const REREAD_AFTER_MS = 10_000;
/** With no word from the API server, what it last showed stands this long. */
const TRUSTED_FOR_MS = 60_000;
/** A stranger's guesses cost the API server no more than two reads in this time. */
const READ_PAUSE_MS = 250;

/** Comparing digests tells nothing of a secret by its time. */
const digestOf = (secret: string) => createHash("sha256").update(secret).digest("hex");

export class Callers {
  #known = new Set<string>();
  #readMs = -Infinity;
  #askedMs = -Infinity;
  #nextRead: Promise<void> | undefined;

  constructor(private readonly client: ApiClient) {}

  /** Rejects if it cannot tell. */
  verify(secret: string): boolean | Promise<boolean> {
    const digest = digestOf(secret);
    if (!this.#known.has(digest) || nowMs() - this.#readMs > TRUSTED_FOR_MS)
      return this.#read().then(() => this.#known.has(digest));
    if (nowMs() - this.#askedMs > REREAD_AFTER_MS) this.#read().catch(() => undefined);
    return true;
  }

  /** A read that has already begun may have missed the newest secret, so only one that is yet to begin is shared. */
  #read(): Promise<void> {
    return (this.#nextRead ??= pause(this.#askedMs + READ_PAUSE_MS - nowMs()).then(async () => {
      const askedMs = (this.#askedMs = nowMs());
      this.#nextRead = undefined;
      const secrets = (await readConfigurations(this.client)).flatMap((configuration) => {
        const current = secretIn(configuration);
        const previous = configuration.metadata.annotations?.[PREVIOUS_SECRET_ANNOTATION];
        const isNew = !current || ageMsOf(current) < PREVIOUS_LIFE_MS;
        return [current, isNew ? previous : undefined].filter((it) => it !== undefined);
      });
      if (askedMs > this.#readMs) [this.#known, this.#readMs] = [new Set(secrets.map(digestOf)), askedMs];
    }));
  }
}
