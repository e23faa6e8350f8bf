// The policies of a rehearsal. A real one never sees a made-up review: it might count it, or ask the cluster about it.
import { assemble, type Engine, type Parts } from "../../engine/engine.ts";
import { isModule, policySpec } from "../../plan/code.ts";
import { declare } from "../../plan/declaration.ts";
import { planPolicy, type Plan, type PlannedPolicy } from "../../plan/plan.ts";
import { wrapHooks, type Hook } from "../../sdk/decorator.ts";
import type { Plugin, Rule } from "../../sdk/plugin.ts";
import { PHASES, type AdmissionRequest, type Phase } from "../../sdk/request.ts";

interface Sample {
  metadata: { labels: Record<string, string> };
  spec: { containers: { name: string; imagePullPolicy: string }[] };
  rehearsal?: Record<string, string[]>;
}

const rules: Rule[] = [{ apiGroups: [""], apiVersions: ["v1"], resources: ["pods"], operations: ["CREATE", "UPDATE"] }];
const changes = ["metadata.labels", "spec.containers.imagePullPolicy"];

const sampleIn = ({ object }: AdmissionRequest) => object as unknown as Sample;

/**
 * Two of each phase, or V8 would compile the chain for one alone. What they read is parsed in real reviews too, so it
 * is only what nearly every policy reads.
 */
const HOOKS: Record<Phase, readonly Hook[]> = {
  mutate: [
    (request) => void (sampleIn(request).metadata.labels["example.com/seen"] = "true"),
    (request) => sampleIn(request).spec.containers.forEach((container) => (container.imagePullPolicy = "Always")),
  ],
  validate: [
    (request, { cluster, warn }) => {
      for (const view of Object.values(cluster)) view.get(request.namespace ?? "");
      for (const [note] of Object.values(sampleIn(request).rehearsal ?? {})) warn(`it is ${note}`);
    },
    (request, context) => {
      for (const { name } of sampleIn(request).spec.containers)
        if (name.startsWith("odd")) context.deny(`${name} is made-up`);
    },
  ],
};

/** They take the same way through the chain and the snapshot as the plan's own policies of their phase. */
export function assembleUnderstudies(real: Plan, parts: Parts): Promise<Engine> {
  const plugins = new Map<string, Plugin>();
  function understudy(phase: Phase, hook: Hook, name: string, own: readonly PlannedPolicy[]): PlannedPolicy {
    const need = own.flatMap(({ needs }) => needs).find(({ namespace }) => !namespace);
    const reads: Plugin["reads"] = need && { any: { ...need, indexes: {} } };
    const value = wrapHooks({ rules, changes, reads, [phase]: hook }, (bound) => bound);
    // Only to be taken for the same kind of policy: the code is that in `plugins`.
    const { source } = own.find(isModule) ?? (own.at(-1) as PlannedPolicy);
    const spec = policySpec({ name, place: name, source, config: undefined });
    plugins.set(spec.key, value);
    // A plan comes from another thread, which gives its lists and strings another form.
    return structuredClone(planPolicy(spec, declare(spec, value)));
  }
  const policies = PHASES.flatMap((phase) => {
    const own = real.policies.filter(({ phases }) => phases.includes(phase));
    return own.length === 0 ? [] : HOOKS[phase].map((hook, at) => understudy(phase, hook, `${phase}-${at}`, own));
  });
  return assemble({ ...real, policies }, { ...parts, plugins });
}
