// Keeps each object's status as the front says, and writes only where it is not so already.
import { nowMs } from "../../base/clock.ts";
import type { Logger } from "../../base/log.ts";
import { failureReporter } from "../../base/retry.ts";
import type { ClusterSource } from "../../cluster/api.ts";
import { isApiError } from "../../kube/api-error.ts";
import { equalJson } from "../../kube/json.ts";
import { groupOf, type ServedKind, type StoredObject } from "../../kube/objects.ts";
import { titleOf } from "../../plan/documents/gather.ts";
import { OBJECT_GROUP } from "../../plan/objects/kinds.ts";
import { conditionsIn, IN_FORCE } from "../../plan/objects/stand-in.ts";
import type { Standing } from "./protocol.ts";

const TICK_MS = 100;
const WRITES_PER_TICK = 10;
/** Another controller may put its own back, and must not be raced. */
const [FIRST_REPEAT_MS, LAST_REPEAT_MS] = [2000, 600_000];

interface Stored {
  readonly kind: ServedKind;
  readonly metadata: StoredObject["metadata"];
  readonly conditions: readonly Record<string, unknown>[];
}

function conditionsOf({ reason, message, generation: observedGeneration, isInForce }: Standing) {
  const ready = { type: "Ready", status: reason === "Ready" ? "True" : "False", reason, message, observedGeneration };
  const inForce = { ...IN_FORCE, status: "True", message: "Sluice is called for it", observedGeneration };
  return isInForce ? [ready, inForce] : [ready];
}

const timeless = ({ lastTransitionTime: _time, ...condition }: Record<string, unknown>) => condition;

function statusOf(standing: Standing, { kind, conditions: stored }: Stored): object {
  const now = new Date().toISOString().replace(/\.\d+/, "");
  const conditions = conditionsOf(standing).map((it) => {
    const same = stored.find(({ type, status }) => type === it.type && status === it.status);
    return { ...it, lastTransitionTime: same?.lastTransitionTime ?? now };
  });
  const ready = standing.reason === "Ready";
  const isLegacy = groupOf(kind.apiVersion) !== OBJECT_GROUP;
  return isLegacy ? { ready, conditions } : { conditionStatus: { ready, message: standing.message, conditions } };
}

export class Statuses {
  readonly #stored = new Map<string, Stored>();
  readonly #wanted = new Map<string, { standing: Standing; dueMs: number; repeatMs: number }>();
  readonly #toCheck = new Set<string>();
  readonly #report: (error: unknown) => void;
  #writing = 0;

  constructor(
    private readonly source: ClusterSource,
    log: Logger,
  ) {
    this.#report = failureReporter(log, "cannot write the status of a policy");
    setInterval(() => this.#check(), TICK_MS);
  }

  saw(object: StoredObject, kind: ServedKind): void {
    const { name, namespace, uid, generation } = object.metadata;
    const metadata = { name, namespace, uid, generation };
    const title = titleOf(object);
    if (this.#stored.get(title)?.metadata.uid !== uid) this.#wanted.delete(title);
    this.#stored.set(title, { kind, metadata, conditions: conditionsIn(object) });
    this.#toCheck.add(title);
  }

  forget(title: string): void {
    this.#stored.delete(title);
    this.#wanted.delete(title);
  }

  want(title: string, standing: Standing | undefined): void {
    if (standing && this.#stored.has(title)) this.#wanted.set(title, { standing, dueMs: 0, repeatMs: FIRST_REPEAT_MS });
    else this.#wanted.delete(title);
    this.#toCheck.add(title);
  }

  #check(): void {
    for (const title of this.#toCheck) {
      const [stored, wanted] = [this.#stored.get(title), this.#wanted.get(title)];
      const isCurrent = stored && wanted && wanted.standing.generation === stored.metadata.generation;
      if (!isCurrent || equalJson(stored.conditions.map(timeless), conditionsOf(wanted.standing))) {
        this.#toCheck.delete(title);
      } else if (wanted.dueMs <= nowMs() && this.#writing < WRITES_PER_TICK) {
        wanted.dueMs = nowMs() + wanted.repeatMs;
        wanted.repeatMs = Math.min(wanted.repeatMs * 2, LAST_REPEAT_MS);
        void this.#write(wanted.standing, stored);
      }
    }
  }

  async #write(standing: Standing, stored: Stored): Promise<void> {
    const { name, namespace, uid } = stored.metadata;
    const object = { metadata: { name, namespace, uid }, status: statusOf(standing, stored) };
    this.#writing++;
    await this.source
      .write({ ...stored.kind, resource: `${stored.kind.resource}/status` }, { verb: "patch", object })
      .catch((error: unknown) => isApiError(error, 404) || isApiError(error, 409) || this.#report(error));
    this.#writing--;
  }
}
