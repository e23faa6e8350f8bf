// Spelling out a user as a cache key costs more than the lookup that it is for, so each user's keys are kept.
import { LRUCache } from "lru-cache";
import { cloneJson, equalJson } from "../kube/json.ts";
import type { UserInfo } from "../kube/objects.ts";

const MAX_USERS = 1024;
const MAX_NAMESPACES = 32;

class Identity {
  readonly #keys = new Map<string, string>();

  constructor(readonly user: UserInfo) {}

  /** JSON of the namespace and the user. */
  keyIn(namespace: string): string {
    let key = this.#keys.get(namespace);
    if (key === undefined) {
      if (this.#keys.size >= MAX_NAMESPACES) this.#keys.clear();
      this.#keys.set(structuredClone(namespace), (key = JSON.stringify([namespace, this.user])));
    }
    return key;
  }
}

export class Identities {
  readonly #latest = new LRUCache<string, Identity>({ max: MAX_USERS });
  readonly #whole: boolean;

  /** `whole` keeps `uid` and `extra`, which RBAC never reads but other authorizers may. */
  constructor(whole: boolean) {
    this.#whole = whole;
  }

  of(info: UserInfo): Identity {
    const { username = "", groups } = info;
    const uid = this.#whole ? info.uid : undefined;
    const extra = this.#whole ? info.extra : undefined;
    const known = this.#latest.get(username);
    if (known && known.user.uid === uid && equalJson(known.user.groups, groups) && equalJson(known.user.extra, extra))
      return known;
    // A whole copy, since a string from a review keeps that review's text alive.
    const identity = new Identity(structuredClone(cloneJson({ username, groups, uid, extra })));
    this.#latest.set(identity.user.username ?? "", identity);
    return identity;
  }
}
