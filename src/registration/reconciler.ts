import type { HookPlan } from "../admission/hooks.ts";
import type { Phase } from "../admission/request.ts";
import type { ApiClient } from "../cluster/api.ts";
import { isApiError } from "../kube/api-error.ts";
import { equalJson } from "../kube/json.ts";
import type { Logger } from "../log.ts";
import { failureReporter, pause } from "../retry.ts";
import { CONFIGURATION_KINDS, CONFIGURATION_NAME, PHASES, type WebhookConfiguration } from "./configurations.ts";
import { keepObject } from "./keeper.ts";
import type { OwnObjects } from "./lifelines.ts";
import { withWebhooks } from "./merge.ts";
import { buildWebhook, type Target } from "./webhooks.ts";

export interface RegistrarOptions extends OwnObjects {
  client: ApiClient;
  target: Target;
  log: Logger;
}

export interface Desired {
  hooks: readonly HookPlan[];
  /** `undefined` leaves the field to an injector. */
  caBundle: string | undefined;
}

export interface Registrar {
  /** Nothing is registered before the first call. */
  update(this: void, desired: Desired): void;
  /** Keeps both configurations in step until the signal aborts. */
  run(this: void, signal: AbortSignal): Promise<void>;
}

const TICK_MS = 100;
const CHECK_INTERVAL_MS = 1000;
const MAX_INTERVAL_MS = 10_000;
/** So many passes in a row may write or fail before the interval starts to double. */
const FREE_PASSES = 3;

export function createRegistrar(options: RegistrarOptions): Registrar {
  let desired: Desired | undefined;

  async function keepInStep(phase: Phase, signal: AbortSignal): Promise<void> {
    const kind = CONFIGURATION_KINDS[phase];
    const log = options.log.child({ kind: kind.kind, name: CONFIGURATION_NAME });
    const keep = keepObject<WebhookConfiguration>(options.client, kind, CONFIGURATION_NAME);
    const report = failureReporter(log, "cannot register the webhooks");

    async function isSettled({ hooks, caBundle }: Desired): Promise<boolean> {
      try {
        const webhooks = hooks
          .filter((hook) => hook.phase === phase)
          .map((hook) => buildWebhook(hook, { ...options, caBundle }));
        const outcome = await keep((live) => withWebhooks(live, webhooks), signal);
        if (outcome !== "settled") log.info({ webhooks: webhooks.length }, `${outcome} the webhook configuration`);
        return outcome === "settled";
      } catch (error) {
        if (!signal.aborted && !isApiError(error, 409)) report(error);
        return false;
      }
    }

    let applied: Desired | undefined;
    let unsettledPasses = 0;
    let dueAt = 0;
    for (; !signal.aborted; await pause(TICK_MS, signal)) {
      if (!desired || (desired === applied && performance.now() < dueAt)) continue;
      applied = desired;
      unsettledPasses = (await isSettled(applied)) ? 0 : unsettledPasses + 1;
      const backOff = 2 ** Math.max(0, unsettledPasses - FREE_PASSES);
      dueAt = performance.now() + Math.min(CHECK_INTERVAL_MS * backOff, MAX_INTERVAL_MS);
    }
  }

  return {
    update(next) {
      if (!equalJson(next, desired)) desired = next;
    },
    async run(signal) {
      await Promise.all(PHASES.map((phase) => keepInStep(phase, signal)));
    },
  };
}
