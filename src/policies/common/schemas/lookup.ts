// The schema of a request's object. Definitions can be large, so the snapshot only tells when one has changed.
import { isKubernetesGroup } from "../../../kube/known-kinds.ts";
import type { Context } from "../../../sdk/context.ts";
import type { Rule } from "../../../sdk/plugin.ts";
import type { Cluster, Reads } from "../../../sdk/reads.ts";
import type { AdmissionRequest } from "../../../sdk/request.ts";
import type { Answers } from "../waiting.ts";
import { builtInSchema } from "./built-in.ts";
import { customSchema } from "./custom.ts";
import type { Schema } from "./schema.ts";

/** What a policy with these rules must read for `schemaOf`. */
export function schemaReads(rules: readonly Rule[]): Reads {
  if (rules.every(({ apiGroups }) => apiGroups.every(isKubernetesGroup))) return {};
  const kind = { kind: "CustomResourceDefinition", resource: "customresourcedefinitions" };
  return { definitions: { apiVersion: "apiextensions.k8s.io/v1", ...kind, fields: ["metadata.resourceVersion"] } };
}

/** Being derived, it is emptied when the definition changes. */
function slotFor(cluster: Cluster, key: string): { schema?: Schema } {
  cluster.definitions?.get(key.slice(key.indexOf("/") + 1));
  return {};
}

/** May throw a `Pending`. */
export function schemaOf(
  { kind, resource }: AdmissionRequest,
  context: Pick<Context, "cluster" | "derive">,
  answers: Answers,
): Schema {
  const { definitions } = context.cluster;
  const builtIn = builtInSchema(kind);
  if (builtIn || !definitions) return builtIn ?? customSchema(undefined, kind.version);
  const name = `${resource.resource}.${resource.group}`;
  const slot = context.derive(slotFor, `${kind.version}/${name}`);
  return (slot.schema ??= answers.get("schema", async () => customSchema(await definitions.fetch(name), kind.version)));
}
