// Plugins' `matchConditions`, for requests on which no API server has tested them.
import type { Rule } from "../sdk/plugin.ts";
import type { AdmissionRequest, Phase } from "../sdk/request.ts";
import { faultResult, resultOf, type PolicyResult } from "./result.ts";
import type { Link, Unmet } from "./supervisor.ts";

/** For one review. Equal conditions are tested once, as they are on the webhook that their plugins share. */
export class Conditions {
  readonly #found = new Map<string, Unmet | undefined>();

  constructor(
    private readonly phase: Phase,
    private readonly request: AdmissionRequest,
  ) {}

  /** `undefined` if those of some rule hold. A promise means: ask again when it has resolved. */
  skipOf(link: Link, rules: readonly Rule[]): PolicyResult | undefined | Promise<unknown> {
    let result: PolicyResult | undefined;
    for (const rule of rules) {
      const key = JSON.stringify(rule.matchConditions ?? []);
      const unmet = this.#found.has(key) ? this.#found.get(key) : link.testConditions?.(rule, this.request);
      if (unmet instanceof Promise) return unmet.then((late) => this.#found.set(key, late));
      this.#found.set(key, unmet);
      if (!unmet) return undefined;
      if (unmet.isError && rule.failurePolicy !== "Ignore")
        return faultResult(link, this.phase, "error", `was not called: ${unmet.why}`);
      result ??= resultOf(link, this.phase, "skipped", unmet.why);
    }
    return result;
  }
}
