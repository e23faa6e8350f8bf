// What the arguments of `who-can` ask.
import type { RbacCluster } from "../../sdk/common-reads.ts";
import type { ClusterSource } from "../../cluster/api.ts";
import { InputError } from "../../base/errors.ts";
import type { Action } from "../../kube/rbac.ts";
import { KNOWN_SUBRESOURCES } from "./known-resources.ts";
import { word } from "./output.ts";
import { resolveResource } from "./resolve-resource.ts";

/** As typed. */
export type Arguments = Pick<Action, "verb" | "resource" | "name" | "namespace" | "subresource">;

export async function questionOf(typed: Arguments, cluster: RbacCluster, source: ClusterSource): Promise<Action> {
  const { verb } = typed;
  let { name, namespace, subresource } = typed;
  if (typed.resource.startsWith("/")) {
    if (name || namespace || subresource) throw new InputError("a URL path has no name, namespace or subresource");
    return { verb, resource: "", path: typed.resource };
  }

  const [type = "", ...rest] = typed.resource.split("/");
  const rules = [...cluster.clusterRoles.list(), ...cluster.roles.list()].flatMap((role) => role.rules ?? []);
  const { group, resource } = await resolveResource(type, source, rules);
  if (rest.length > 0) {
    const suffix = rest.join("/");
    if (suffix === "") throw new InputError(`${word(typed.resource)} lacks a name or subresource after the slash`);
    if (name && subresource)
      throw new InputError(`${word(typed.resource)} leaves no room for a name and a subresource`);
    const isSubresource = () =>
      KNOWN_SUBRESOURCES.has(suffix) ||
      rules.some(({ resources }) => resources?.some((it) => it === `${resource}/${suffix}` || it === `*/${suffix}`));
    if (!subresource && (name || isSubresource())) subresource = suffix;
    else name = suffix;
  }
  // The API server counts a request for an existing Namespace as one in that namespace.
  if (group === "" && resource === "namespaces" && verb !== "create") namespace ??= name;
  return { verb, group, resource, subresource, name, namespace };
}

export function inWords(question: Action): string {
  if (question.path) return `${word(question.verb)} ${word(question.path)}`;
  const { verb, group, resource, subresource, name, namespace } = question;
  const target = `${resource}${group ? `.${group}` : ""}${subresource ? `/${subresource}` : ""}`;
  const where = namespace ? `in namespace ${word(namespace)}` : "in the whole cluster";
  return `${word(verb)} ${word(target)}${name ? ` named ${word(name)}` : ""} ${where}`;
}
