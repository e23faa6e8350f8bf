// A plugin that loops or never answers fails its own reviews, and costs a bounded time in all.
import { createContext, Script } from "node:vm";
import type { Link } from "../../admission/supervisor.ts";
import { REVIEW_TIMEOUT_MS, type LocalEngine } from "../../engine/local.ts";
import { wrapHooks, type Hook } from "../../sdk/decorator.ts";
import { suspectNow, watched } from "./watchdog.ts";

/** For a plugin that has just run out of time, or that starts once the request has. */
const SHORT_MS = 1000;
const MAX_STRIKES = 3;
const WATCHDOG_SLACK_MS = 2000;

class Overrun extends Error {}

const CALL = new Script("call()");
const caller = createContext({});

/** `vm` serves only for its timeout, which is the one way to stop a loop and keep the thread. */
function within(timeout: number, call: () => ReturnType<Hook>): ReturnType<Hook> {
  caller.call = call;
  try {
    return CALL.runInContext(caller, { timeout, displayErrors: false }) as ReturnType<Hook>;
  } catch (error) {
    const isCut = (error as NodeJS.ErrnoException | undefined)?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    throw isCut ? new Overrun("it ran out of time, as in a loop that never ends") : error;
  }
}

/** `cutsLoops` costs a short-lived thread for each call of a user's hook. Without it, a loop is left to the watchdog. */
export function patiently(review: LocalEngine["review"], cutsLoops: boolean): LocalEngine["review"] {
  /** By policy and phase: how often in a row it ran out of time. */
  const strikes = new Map<string, number>();
  const bounded = (link: Link): Link => ({
    ...link,
    plugin: wrapHooks(link.plugin, (hook, phase) => (request, context) => {
      const count = strikes.get(`${phase} ${link.name}`) ?? 0;
      if (count >= MAX_STRIKES)
        throw new Overrun(`it ran out of time ${count} times in a row, and is not called again`);
      if (!cutsLoops) return hook(request, context);
      const limitMs = count > 0 || context.remainingMs < 1 ? SHORT_MS : Math.ceil(context.remainingMs) + 5;
      return within(limitMs, () => hook(request, context));
    }),
  });

  return async (path, request, options = {}) => {
    const { substitute = (link) => link, onTurn, timeoutMs = REVIEW_TIMEOUT_MS } = options;
    const verdict = await watched("a plugin", timeoutMs + WATCHDOG_SLACK_MS, () =>
      review(path, request, {
        ...options,
        substitute(own) {
          const link = substitute(own);
          return link?.origin === "module" && (cutsLoops || strikes.size > 0) ? bounded(link) : link;
        },
        onTurn(policy) {
          if (policy !== undefined) suspectNow(`the plugin ${policy}`);
          onTurn?.(policy);
        },
      }),
    );
    for (const { policy, phase, fault, error, ms } of verdict.results) {
      const key = `${phase} ${policy.name}`;
      if (fault === "timeout" || error instanceof Overrun) strikes.set(key, (strikes.get(key) ?? 0) + 1);
      else if (ms !== undefined) strikes.delete(key);
    }
    return verdict;
  };
}
