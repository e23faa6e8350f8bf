import { parseReview } from "../../src/admission/parse-review.ts";
import { createLogger } from "../../src/base/log.ts";
import { stateSource } from "../../src/cluster/state-source.ts";
import { startLocalEngine } from "../../src/engine/local.ts";
import { stringifyJson } from "../../src/kube/json.ts";
import { resolveConfig } from "../../src/plan/config/load.ts";
import { admissionRequest, admissionReview } from "./requests.ts";

/**
 * The real snapshot and chain on this thread, over `state`. `config` is a config file's content, without `version`.
 * `mutate`, `validate` and `review(path, …)` take what `admissionRequest` takes, and resolve to
 * `{ allowed, code, message, object, patch, warnings, auditAnnotations, writes }`.
 */
export async function createJudge({ state = [], folder = ".", ...config }) {
  const loaded = await resolveConfig(
    { version: 1, snapshot: { maxMiB: 32 }, ...config },
    { folder, placeOf: () => "config" },
  );
  const source = stateSource(state);
  const discard = source.write.bind(source);
  const writes = [];
  source.write = (kind, change) => (writes.push({ resource: kind.resource, ...change }), discard(kind, change));
  const engine = await startLocalEngine({
    spec: loaded.spec,
    source,
    snapshot: loaded.config.snapshot,
    log: createLogger("silent"),
  });

  async function review(path, input, timeoutMs?) {
    const { request } = parseReview(stringifyJson(admissionReview(admissionRequest(input))));
    const earlier = writes.length;
    const { refusal, results: _, ...verdict } = await engine.review(path, request, { timeoutMs });
    return {
      ...verdict,
      code: refusal?.code,
      message: refusal?.message,
      object: request.object,
      writes: writes.slice(earlier),
    };
  }
  return {
    review,
    mutate: (input, timeoutMs?) => review("/mutate", input, timeoutMs),
    validate: (input, timeoutMs?) => review("/validate", input, timeoutMs),
    links: engine.links,
  };
}
