// Refuses a policy object that could not run, while its author is still there to hear why.
import { equalJson } from "../../kube/json.ts";
import type { StoredObject } from "../../kube/objects.ts";
import { FAMILIES } from "../../policies/catalogue.ts";
import { namespaces } from "../../sdk/common-reads.ts";
import type { Plugin, Rule } from "../../sdk/plugin.ts";
import { compileObject, isFault, lackOf } from "./compile.ts";
import { FOLLOWED_KINDS, isAmong, LACKING_KINDS, OBJECT_GROUP } from "./kinds.ts";
import type { Trust } from "./settings.ts";

const GROUPS = [...new Set(FOLLOWED_KINDS.map(({ group }) => group))];

const resourcesIn = (group: string) => FOLLOWED_KINDS.filter((it) => it.group === group).map((it) => it.resource);

/** While Sluice is down a policy can still be repaired. One that is stored broken meanwhile says so in its status. */
const rules = GROUPS.map((group): Rule => ({
  apiGroups: [group],
  apiVersions: ["*"],
  resources: resourcesIn(group),
  operations: ["CREATE", "UPDATE"],
  failurePolicy: "Ignore",
}));

export default async function guard(config: unknown): Promise<Plugin> {
  const { httpHosts = [] } = (config ?? {}) as Partial<Trust>;
  // The first policy then finds its code loaded on every worker.
  await Promise.all(FAMILIES.filter(({ group }) => group === OBJECT_GROUP).map((it) => it.load()));
  return {
    rules,
    // Any policy may come to select namespaces, and need not wait for them then.
    reads: { namespaces: { ...namespaces, fields: ["metadata.labels"] } },
    async validate({ object: sent, oldObject, namespace }, context) {
      if (!sent || (oldObject && equalJson(oldObject.spec, sent.spec))) return;
      const metadata = { ...sent.metadata, name: sent.metadata.name || "unnamed", namespace: namespace || undefined };
      const object: StoredObject = { ...sent, metadata };
      if (isAmong(LACKING_KINDS, object)) return context.warn(lackOf(object).message);
      // Which namespaces count is not the guard's to know: an exception must be sound in any.
      const result = await compileObject(object, [], { httpHosts, exceptionNamespaces: [namespace ?? ""] });
      if (isFault(result)) context.deny(result.message, { code: 422 });
    },
  };
}
