// Rules, reads and writes of users' plugins that can match nothing.
import { InputError } from "../base/errors.ts";
import { BUILT_IN_RESOURCES, operationsOn, type ServedResource } from "../kube/built-in-resources.ts";
import { builtInKindOf, knownKind } from "../kube/known-kinds.ts";
import { groupOf, versionOf, type KindPart } from "../kube/objects.ts";
import { certainSlipIn, isNear, matching, slipIn, type Target } from "../kube/resource-slips.ts";
import type { Rule } from "../sdk/plugin.ts";
import { isCel } from "./code.ts";
import type { Declaration } from "./declaration.ts";
import type { PolicyCode } from "./spec.ts";

interface Declared extends Target {
  /** Such as `rules[0]`. */
  readonly what: string;
  readonly rule?: Rule;
  readonly kind?: string;
  readonly namespace?: string;
}

/** Built-in plugins name kinds that most clusters lack. */
const isUsersPlugin = ({ source }: PolicyCode) => "bundle" in source || "value" in source;

function targetsOf({ rules, reads, writes }: Pick<Declaration, "rules" | "reads" | "writes">): Declared[] {
  const ofKind = (what: string, { apiVersion, kind, resource, namespace }: KindPart): Declared => ({
    what: `the ${what} of ${kind}`,
    groups: [apiVersion === "*" ? "*" : groupOf(apiVersion)],
    versions: [versionOf(apiVersion)],
    resource,
    kind,
    namespace,
  });
  const ofRule = (rule: Rule, at: number) =>
    rule.resources.map((resource) => ({
      what: `rules[${at}]`,
      groups: rule.apiGroups,
      versions: rule.apiVersions,
      resource,
      rule,
    }));
  return [
    ...rules.flatMap(ofRule),
    ...reads.map((it) => ofKind("read", it)),
    ...writes.map((it) => ofKind("write", { ...it, namespace: it.namespaces?.[0] })),
  ];
}

/** For a built-in resource that is spelled well: its operations, its scope and its kind. */
function mismatchIn(target: Declared): string | undefined {
  const { groups, resource, rule, kind = "*" } = target;
  const [found] = matching(target, BUILT_IN_RESOURCES);
  if (!found || resource.includes("*") || groups.length > 1 || groups[0] === "*") return undefined;
  const actual = builtInKindOf(found.group, resource.split("/")[0] ?? "");
  if (actual && target.namespace && !knownKind(found.group, actual)?.namespaced)
    return `"${resource}" has no namespaces`;
  if (!rule) {
    const isWrong =
      actual && kind !== actual && isNear(kind.toLowerCase(), actual.toLowerCase()) && !resource.includes("/");
    return isWrong ? `"${resource}" has another kind (did you mean "${actual}"?)` : undefined;
  }
  const operations = operationsOn(resource);
  if (operations.length === 0) return `"${resource}" is only read, and reads are not admitted`;
  if (!rule.operations.some((it) => it === "*" || operations.includes(it)))
    return `"${resource}" is never sent as ${rule.operations.join(" or ")} (did you mean ${operations.join(" or ")}?)`;
  if (!actual || (rule.scope ?? "*") === "*") return undefined;
  const scope = knownKind(found.group, actual)?.namespaced ? "Namespaced" : "Cluster";
  return rule.scope === scope ? undefined : `"${resource}" has another scope (did you mean ${scope}?)`;
}

/** Refuses what can match nothing in any cluster. */
export function checkTargets(code: PolicyCode, declaration: Declaration): void {
  if (!isUsersPlugin(code)) return;
  for (const target of targetsOf(declaration)) {
    const fault = certainSlipIn(target)?.text ?? mismatchIn(target);
    if (fault) throw new InputError(`${code.place}: plugin ${code.name}: ${target.what}: ${fault}`);
  }
}

/** The API server takes such a CEL policy, and libraries list resources under groups that lack them, so only a misspelling is named. */
export function misspeltTargets(code: PolicyCode, { rules }: Declaration): string[] {
  if (!isCel(code)) return [];
  const slips = targetsOf({ rules, reads: [], writes: [] }).flatMap((target) => {
    const slip = certainSlipIn(target);
    const isMisspelt = slip?.wrong === "resource" && isNear(target.resource.toLowerCase(), slip.meant ?? "");
    return isMisspelt ? `${code.place}: ${code.name}: ${slip.text}` : [];
  });
  return [...new Set(slips)];
}

/** What matches nothing in one cluster, as it is now. It is asked only if a plugin names a kind that is not built in. */
export async function unservedTargets(
  policies: readonly (PolicyCode & { declaration: Declaration })[],
  discover: () => Promise<readonly ServedResource[]>,
): Promise<{ plugin: string; cause: string }[]> {
  const custom = policies
    .filter(isUsersPlugin)
    .flatMap(({ name, declaration }) => targetsOf(declaration).map((target) => ({ ...target, plugin: name })))
    .filter((target) => matching(target, BUILT_IN_RESOURCES).length === 0);
  const served = custom.length > 0 ? await discover() : [];
  return custom.flatMap(({ plugin, what, ...target }) => {
    const slip = slipIn(target, served);
    return slip ? [{ plugin, cause: `${what}: ${slip.text}` }] : [];
  });
}
