import { cloneJson, isObject } from "../kube/json.ts";
import { whenEnded, wrapHooks, type Decorator } from "../sdk/decorator.ts";
import { diff } from "./patch.ts";
import { isRefusal } from "../sdk/refusal.ts";
import type { ReviewContext } from "./review-context.ts";

export const MODES = ["enforce", "warn", "audit"] as const;

export type Mode = (typeof MODES)[number];

/** An audit key is the name part of a label key, so it has no slash and at most 63 characters. */
export function auditKey(prefix: string, plugin: string): string {
  const name = plugin.slice(plugin.lastIndexOf("/") + 1).replace(/[^\w.-]/g, "-");
  return `${prefix}.${name}`.slice(0, 63).replace(/[_.-]+$/, "");
}

/**
 * Outside `enforce`, a plugin runs on a copy and with its writes skipped. What it would have refused or changed goes into
 * the audit annotations and, under `warn`, to the user. A plugin that fails still refuses the request. Its controller runs
 * in every mode, so that what the plugin needs is there before it is enforced.
 */
export function inMode(mode: Mode): Decorator {
  if (mode === "enforce") return (plugin) => plugin;
  return (plugin, name) =>
    wrapHooks(plugin, (hook, phase) => (request, outer) => {
      const context = outer as ReviewContext;
      const trial = context.trial();
      const copy = phase === "mutate" ? { ...request, object: cloneJson(request.object) } : request;
      const remark = (key: string, text: string) => {
        context.overruled = mode === "warn" ? "warned" : "audited";
        context.audit(auditKey(key, name), text);
        if (mode === "warn") context.warn(`${name} ${key.replace("-", " ")}: ${text}`);
      };
      return whenEnded(
        () => hook(copy, trial),
        (thrown) => {
          if (thrown && !isRefusal(thrown.error)) throw thrown.error;
          if (isRefusal(thrown?.error)) trial.deny(thrown.error.message);
          if (trial.denials) return remark("would-refuse", trial.denials.join("; "));
          const changes =
            copy !== request && request.object && isObject(copy.object) ? diff(request.object, copy.object) : [];
          if (changes.length > 0) remark("would-change", changes.map(({ path }) => path).join(", "));
        },
      );
    });
}
