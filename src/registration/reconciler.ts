import type { ApiClient } from "../cluster/api.ts";
import { isApiError } from "../kube/api-error.ts";
import { equalJson } from "../kube/json.ts";
import type { Logger } from "../base/log.ts";
import { failureReporter, pause } from "../base/retry.ts";
import { SECRET_LIFE_MS } from "./callers.ts";
import { PHASES } from "./configurations.ts";
import { keepObject, type Desired, type Kept, type Outcome } from "./keeper.ts";
import { kubermaticObjects, type KubermaticSettings } from "./kubermatic.ts";
import type { OwnObjects } from "./lifelines.ts";
import { ownConfiguration } from "./own-configuration.ts";
import { ageMsOf, newSecret } from "./paths.ts";
import type { Target } from "./webhooks.ts";
import { Alarm } from "../cluster/alarm.ts";

export interface RegistrarOptions extends OwnObjects {
  client: ApiClient;
  /** Without one, the configurations named `sluice` are left alone. */
  target: Target | undefined;
  kubermatic?: KubermaticSettings;
  log: Logger;
}

export interface Registrar {
  /** Nothing is registered before the first call, or while the rules are not known. */
  update(this: void, wanted: Omit<Desired, "secret"> | undefined): void;
  /** The newest plan that this term has registered whole. */
  readonly version: number;
  /** Keeps the objects in step until the signal aborts. */
  run(this: void, signal: AbortSignal): Promise<void>;
}

const TICK_MS = 100;
const CHECK_INTERVAL_MS = 1000;
const MAX_INTERVAL_MS = 10_000;
/** So many passes in a row may write or fail before the interval starts to double. */
const FREE_PASSES = 3;

/** The function returned makes one pass over the object, and tells what came of it, unless it failed. */
function passOver(kept: Kept, options: RegistrarOptions) {
  const log = options.log.child({ kind: kept.kind.kind, name: kept.name });
  const keep = keepObject(options.client, kept, log);
  const report = failureReporter(log, "cannot register the webhooks");
  return async (desired: Desired, signal: AbortSignal): Promise<Outcome | undefined> => {
    try {
      const outcome = await keep(desired, signal);
      if (outcome !== "settled") log.info(`${outcome} the ${kept.kind.kind}`);
      return outcome;
    } catch (error) {
      if (!signal.aborted && !isApiError(error, 409)) report(error);
      return undefined;
    }
  };
}

export function createRegistrar(options: RegistrarOptions): Registrar {
  const { target, kubermatic } = options;
  const sequences = [
    ...(target ? PHASES.map((phase) => [ownConfiguration(phase, target, options)]) : []),
    ...(kubermatic ? kubermaticObjects(kubermatic) : []),
  ];
  let desired: Desired | undefined;
  let secret = newSecret();
  const alarms = new Set<Alarm>();
  const versions = new Map<readonly Kept[], number>();

  async function keepInStep(sequence: readonly Kept[], signal: AbortSignal): Promise<void> {
    const passes = sequence.map((kept) => passOver(kept, options));
    const [only, ...others] = sequence;
    const alarm = only && others.length === 0 ? new Alarm(options.client, only.kind, only, signal) : undefined;
    if (alarm) alarms.add(alarm);
    let applied: Desired | undefined;
    let unsettledPasses = 0;
    let dueAt = 0;
    for (; !signal.aborted; await pause(TICK_MS, signal)) {
      if (desired && ageMsOf(secret) > SECRET_LIFE_MS) desired = { ...desired, secret: (secret = newSecret()) };
      if (!desired || (desired === applied && performance.now() < dueAt)) continue;
      if (desired.version !== applied?.version) unsettledPasses = 0;
      applied = desired;
      const outcomes: (Outcome | undefined)[] = [];
      for (const pass of passes) outcomes.push(await pass(applied, signal));
      if (!outcomes.includes(undefined)) versions.set(sequence, applied.version ?? 0);
      unsettledPasses = outcomes.every((it) => it === "settled") ? 0 : unsettledPasses + 1;
      const backOff = 2 ** Math.max(0, unsettledPasses - FREE_PASSES);
      dueAt = performance.now() + Math.min(CHECK_INTERVAL_MS * backOff, MAX_INTERVAL_MS);
      if (unsettledPasses === 0) await alarm?.rest();
    }
    if (alarm) alarms.delete(alarm);
  }

  return {
    get version() {
      return Math.min(...sequences.map((it) => versions.get(it) ?? 0));
    },
    update(wanted) {
      const next = wanted && { ...wanted, secret };
      if (equalJson(next, desired)) return;
      desired = next;
      for (const alarm of alarms) alarm.ring();
    },
    async run(signal) {
      // A term often begins after an outage, whose failed calls have shown the old one.
      secret = newSecret();
      versions.clear();
      desired &&= { ...desired, secret };
      await Promise.all(sequences.map((sequence) => keepInStep(sequence, signal)));
    },
  };
}
