// security.openshift.io/NamespaceExemptions: what a namespace says can loosen the other plugins, so tenants may not say it.
import { definePlugin, expectShape, shape } from "../../../sdk/index.ts";
import type { AdmissionRequest, Context, Read, StoredObject } from "../../../sdk/index.ts";
import { ALLOCATE } from "../namespace-ranges/right.ts";
import { OPENSHIFT_NAMESPACES, RUN_LEVEL } from "../run-level.ts";
import { MCS, SUPPLEMENTAL_GROUPS, UID_RANGE } from "../scc/allocation.ts";
import { SCC_GROUP, SCC_RESOURCE } from "../scc/constraints.ts";

const PRIVILEGED = "privileged";

const RANGES = [UID_RANGE, SUPPLEMENTAL_GROUPS, MCS];
const ANNOTATIONS = [
  ...RANGES,
  "openshift.io/node-selector",
  "scheduler.alpha.kubernetes.io/node-selector",
  "openshift.io/active-deadline-seconds-override",
  "autoscaling.openshift.io/cluster-resource-override-enabled",
  "alpha.image.policy.openshift.io/ignore-rules",
];

const sccs: Read<StoredObject & { users?: string[] | null; groups?: string[] | null }> = {
  apiVersion: `${SCC_GROUP}/v1`,
  kind: "SecurityContextConstraints",
  resource: SCC_RESOURCE,
  fields: ["users", "groups"],
};

const namespaceShape = shape.object({ metadata: shape.metadata });

function differsIn(field: "labels" | "annotations", keys: readonly string[]): string {
  const valueIn = (object: string) =>
    `(${object} != null && has(${object}.metadata.${field}) && key in ${object}.metadata.${field} ? [${object}.metadata.${field}[key]] : [])`;
  return `${JSON.stringify(keys)}.exists(key, ${valueIn("object")} != ${valueIn("oldObject")})`;
}

/** Keeps other writes of namespaces away from Sluice, so that they go on while it is down. */
const TOUCHES_A_GUARDED_PART = [
  `(oldObject == null && object.metadata.name in ${JSON.stringify(OPENSHIFT_NAMESPACES)})`,
  differsIn("labels", [RUN_LEVEL]),
  differsIn("annotations", ANNOTATIONS),
].join(" || ");

async function mayUsePrivileged(
  { userInfo: { username = "", groups } }: AdmissionRequest,
  { cluster, can }: Context<{ sccs: typeof sccs }>,
  namespace: string | undefined,
): Promise<boolean> {
  if (await can({ verb: "use", group: SCC_GROUP, resource: SCC_RESOURCE, name: PRIVILEGED, namespace })) return true;
  const scc = await cluster.sccs.getOrFetch(PRIVILEGED);
  return Boolean(scc?.users?.includes(username) || scc?.groups?.some((group) => groups?.includes(group)));
}

export default definePlugin({
  rules: [
    {
      apiGroups: [""],
      apiVersions: ["v1"],
      // A write to either subresource can change labels and annotations too.
      resources: ["namespaces", "namespaces/status", "namespaces/finalize"],
      operations: ["CREATE", "UPDATE"],
      matchConditions: [{ name: "exempts-a-namespace", expression: TOUCHES_A_GUARDED_PART }],
    },
  ],
  reads: { sccs },
  authorizes: true,

  async validate(request, context) {
    const { name, labels, annotations } = expectShape(namespaceShape, request.object).metadata ?? {};
    const old = expectShape(namespaceShape, request.oldObject ?? {}, "oldObject").metadata;
    let changed = ANNOTATIONS.filter((key) => annotations?.[key] !== old?.annotations?.[key]);
    if (changed.some((key) => RANGES.includes(key)) && (await context.can(ALLOCATE))) {
      changed = changed.filter((key) => !RANGES.includes(key));
    }
    const fields = changed.map((key) => `metadata.annotations[${key}]`);
    const level = labels?.[RUN_LEVEL];
    if (level !== undefined && level !== old?.labels?.[RUN_LEVEL]) fields.push(`metadata.labels[${RUN_LEVEL}]`);
    if (!request.oldObject && OPENSHIFT_NAMESPACES.includes(name ?? "")) fields.push("metadata.name");
    if (fields.length === 0 || (await mayUsePrivileged(request, context, name ?? undefined))) return;
    context.deny(
      `${fields.join(", ")} can exempt the namespace's pods from checks. That needs the right to use the SCC ${PRIVILEGED}`,
    );
  },
});
