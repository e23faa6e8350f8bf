// All the rules that a role template grants, with those of its parents.
import { rbacReads, type ClusterContext, type Cluster, type PolicyRule } from "../../../sdk/index.ts";
import { invalid } from "./checks.ts";
import { roleTemplates, type RoleTemplate } from "./kinds.ts";

export const templateReads = { roleTemplates, clusterRoles: rbacReads.clusterRoles };

type TemplateCluster = Cluster<typeof templateReads>;
export type TemplateContext = Pick<ClusterContext<typeof templateReads>, "cluster" | "derive">;

interface Lookup {
  readonly view: keyof typeof templateReads;
  readonly name: string;
}

type Found = Pick<RoleTemplate, "external" | "externalRules" | "rules" | "roleTemplateNames">;

/** Yields each object that it needs, so that one walk serves both the snapshot and live reads. */
function* walk(root: string, unsaved?: Found): Generator<Lookup, readonly PolicyRule[], Found> {
  const parts: Found["rules"][] = [];
  const seen = new Set<string>();
  const pending = [root];
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (seen.has(name)) continue;
    seen.add(name);
    const template: Found = name === root && unsaved ? unsaved : yield { view: "roleTemplates", name };
    if (template.external) parts.push(template.externalRules ?? (yield { view: "clusterRoles", name }).rules);
    parts.push(template.rules);
    for (const parent of template.roleTemplateNames?.toReversed() ?? []) pending.push(parent);
  }
  return parts.flatMap((rules) => rules ?? []);
}

/** For `derive`. `undefined` if the snapshot lacks a template or ClusterRole on the way. */
export function flattenStored(cluster: TemplateCluster, name: string): readonly PolicyRule[] | undefined {
  const steps = walk(name);
  let step = steps.next();
  while (!step.done) {
    const found = cluster[step.value.view].get(step.value.name);
    if (!found) return undefined;
    step = steps.next(found);
  }
  return step.value;
}

/** Reads live what the snapshot lacks, and refuses with `code` what does not exist. `unsaved` stands in for the stored template. */
export async function flatten(
  { cluster, derive }: TemplateContext,
  name: string,
  { field, unsaved, code = 500 }: { field: string; unsaved?: Found; code?: number },
): Promise<readonly PolicyRule[]> {
  const stored = unsaved ? undefined : derive(flattenStored, name);
  if (stored) return stored;
  const steps = walk(name, unsaved);
  let step = steps.next();
  while (!step.done) {
    const { view, name: needed } = step.value;
    const found = needed && (await cluster[view].getOrFetch(needed));
    if (!found) {
      const isOwnRole = unsaved && needed === name;
      const missing = view === "clusterRoles" ? `the ClusterRole of the external template` : "the role template";
      throw invalid(
        isOwnRole ? "external" : field,
        `the rules of the role template ${name} are unknown: ${missing} ${needed} does not exist`,
        code,
      );
    }
    step = steps.next(found);
  }
  return step.value;
}
