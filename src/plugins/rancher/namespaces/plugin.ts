import { definePlugin, Refusal, shape, type Context, type Operation } from "../../../sdk/index.ts";
import { dropsFinalizers } from "../common/review.ts";
import { managementAction } from "../rbac/access.ts";
import { decode, invalid } from "../rbac/checks.ts";
import { rancherRule, type RuleSettings } from "../rules.ts";
import { checkLimitsAnnotation, LIMITS_ANNOTATION } from "./limits-annotation.ts";

const PROJECT_ID = "field.cattle.io/projectId";
const PROJECT_FIELD = `metadata.annotations[${PROJECT_ID}]`;
const PERMANENT = ["fleet-local", "local"];
const POD_SECURITY_LABELS = ["enforce", "audit", "warn"]
  .flatMap((mode) => [mode, `${mode}-version`])
  .map((key) => `pod-security.kubernetes.io/${key}`);

const namespaceShape = shape.object({ metadata: shape.metadata });

type Metadata = shape.Infer<typeof shape.metadata>;

const metadataOf = (object: unknown, label: string): Metadata => decode(namespaceShape, object, label).metadata ?? {};

const rule = (operation: Operation, settings?: RuleSettings) =>
  rancherRule({ group: "", version: "v1", resource: "namespaces" }, "validate", [operation], {
    scope: "Cluster",
    ...settings,
  });

const named = (operator: "In" | "NotIn", values: string[]): RuleSettings => ({
  namespaceSelector: { matchExpressions: [{ key: "kubernetes.io/metadata.name", operator, values }] },
});

async function checkPodSecurity({ can }: Context, { labels, annotations }: Metadata, old?: Metadata): Promise<void> {
  const touched = POD_SECURITY_LABELS.find((key) =>
    old ? (labels?.[key] ?? "") !== (old.labels?.[key] ?? "") : labels?.[key] !== undefined,
  );
  if (!touched) return;
  const [, clusterName, project] = /^([^:]*):(.*)$/s.exec(annotations?.[PROJECT_ID] ?? "") ?? [];
  if (await can(managementAction("updatepsa", "projects", project, clusterName))) return;
  const target = project ? `the project ${project}` : "all projects";
  throw invalid(`metadata.labels[${touched}]`, `to set or change it needs the verb updatepsa on ${target}`, 403);
}

async function checkJoining({ can }: Context, { annotations }: Metadata, old?: Metadata): Promise<void> {
  const id = annotations?.[PROJECT_ID];
  if (id === undefined || id === old?.annotations?.[PROJECT_ID]) return;
  const [, project, extra] = id.split(":", 3);
  if (project === undefined || extra !== undefined) {
    throw invalid(PROJECT_FIELD, "must have the form <cluster>:<project>", project === undefined ? 500 : 400);
  }
  if (await can(managementAction("manage-namespaces", "projects", project))) return;
  throw invalid(PROJECT_FIELD, `to join the project ${project} needs the verb manage-namespaces on it`, 403);
}

export default definePlugin({
  rules: [
    rule("UPDATE"),
    rule("CREATE", named("NotIn", ["kube-system"])),
    // A cluster must be able to start while Sluice is down.
    rule("CREATE", { ...named("In", ["kube-system"]), failurePolicy: "Ignore" }),
    rule("DELETE", named("In", PERMANENT)),
  ],
  authorizes: true,
  async validate(request, context) {
    const { operation, object, oldObject } = request;
    const old = operation === "CREATE" ? undefined : metadataOf(oldObject, "oldObject");
    if (operation === "DELETE") {
      if (PERMANENT.includes(old?.name ?? "")) throw new Refusal(`the namespace ${old?.name} may not be deleted`, 400);
      return;
    }
    const metadata = metadataOf(object, "object");
    await checkPodSecurity(context, metadata, old);
    await checkJoining(context, metadata, old);
    const limits = metadata.annotations?.[LIMITS_ANNOTATION];
    const isOnItsWayOut = dropsFinalizers(request) && limits === old?.annotations?.[LIMITS_ANNOTATION];
    if (limits !== undefined && !isOnItsWayOut) checkLimitsAnnotation(limits);
  },
});
