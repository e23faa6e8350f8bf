import { definePlugin, namespaces, Refusal, shape, type Cluster } from "../../../sdk/index.ts";
import { dropsFinalizers, isDryRun } from "../common/review.ts";
import { checkCreatorKept, checkNewCreator, users } from "../creator.ts";
import { generateName } from "../generated-name.ts";
import { isFinalizing } from "../rbac/changes.ts";
import { checkFixed, checkHomeCluster, decode, invalid } from "../rbac/checks.ts";
import { clusters, projects, roleTemplates } from "../rbac/kinds.ts";
import { management, rancherRule } from "../rules.ts";
import { backingNamespaceOf } from "./backing-namespace.ts";
import { checkContainerLimits, CONTAINER_LIMIT_KEYS } from "./container-limits.ts";
import { checkQuotas, quotaShape, textsShape } from "./quota.ts";

const SYSTEM_LABEL = "authz.management.cattle.io/system-project";
const CREATOR_ROLES = "authz.management.cattle.io/creator-role-bindings";
const BACKING_FIELD = "status.backingNamespace";

const projectShape = shape.object({
  metadata: shape.metadata,
  spec: shape.object({
    clusterName: shape.string,
    containerDefaultResourceLimit: textsShape(CONTAINER_LIMIT_KEYS),
    resourceQuota: quotaShape,
    namespaceDefaultResourceQuota: quotaShape,
  }),
  status: shape.object({ backingNamespace: shape.string }),
});

type Project = shape.Infer<typeof projectShape>;

const reads = { clusters, users, roleTemplates, projects, namespaces: { ...namespaces, fields: [] } };

const isSystem = ({ metadata }: Project) => metadata?.labels?.[SYSTEM_LABEL] === "true";

function creatorRoles(cluster: Cluster<typeof reads>): string {
  const required = cluster.roleTemplates.byIndex("creatorDefault", "project").map(({ metadata }) => metadata.name);
  return JSON.stringify(required.length > 0 ? { required } : {});
}

async function assignBackingNamespace(cluster: Cluster<typeof reads>, project: Project): Promise<void> {
  const { metadata } = project;
  const clusterName = project.spec?.clusterName ?? "";
  const namespaceExists = async (name: string) =>
    Boolean(await cluster.namespaces.getOrFetch(backingNamespaceOf(clusterName, name)));
  if (metadata?.name) {
    if (await namespaceExists(metadata.name)) {
      throw invalid(
        BACKING_FIELD,
        `the namespace ${backingNamespaceOf(clusterName, metadata.name)} already exists`,
        500,
      );
    }
  } else if (metadata?.generateName) {
    // A project too new for the snapshot is the API server's to refuse.
    const isTaken = async (name: string) =>
      cluster.projects.get(name, clusterName) !== undefined || namespaceExists(name);
    metadata.name = await generateName(metadata.generateName, isTaken);
  } else return;
  (project.status ??= {}).backingNamespace = backingNamespaceOf(clusterName, metadata.name);
}

function checkUpdate(project: Project, old: Project): void {
  checkFixed("spec.clusterName", project.spec?.clusterName, old.spec?.clusterName);
  if (old.status?.backingNamespace)
    checkFixed(BACKING_FIELD, project.status?.backingNamespace, old.status.backingNamespace);
  checkCreatorKept(project.metadata?.annotations, old.metadata?.annotations, { strict: true });
  if (isSystem(old) && !isSystem(project))
    throw invalid(`metadata.labels[${SYSTEM_LABEL}]`, "must stay on a system project");
}

export default definePlugin({
  rules: [
    rancherRule(management("projects"), "mutate", ["CREATE", "UPDATE"], { scope: "Namespaced" }),
    rancherRule(management("projects"), "validate", ["CREATE", "UPDATE", "DELETE"], { scope: "Namespaced" }),
  ],
  reads,

  mutate(request, { cluster, derive }) {
    if (isDryRun(request)) return;
    const project = decode(projectShape, request.object);
    const metadata = (project.metadata ??= {});
    if (request.operation === "UPDATE") {
      (project.status ??= {}).backingNamespace ||= metadata.name;
      return;
    }
    (metadata.annotations ??= {})[CREATOR_ROLES] = derive(creatorRoles);
    return assignBackingNamespace(cluster, project);
  },

  async validate(request, { cluster }) {
    const old = decode(projectShape, request.oldObject ?? {}, "oldObject");
    if (request.operation === "DELETE") {
      if (isSystem(old)) throw new Refusal(`the system project ${old.metadata?.name} may not be deleted`, 400);
      return;
    }
    const project = decode(projectShape, request.object);
    const { metadata, spec } = project;
    if (request.operation === "CREATE") {
      await checkHomeCluster(cluster.clusters, "spec.clusterName", spec?.clusterName, metadata?.namespace);
      await checkNewCreator(metadata?.annotations, cluster.users);
    } else checkUpdate(project, old);
    if (dropsFinalizers(request) && isFinalizing(request)) return;
    checkContainerLimits("spec.containerDefaultResourceLimit", spec?.containerDefaultResourceLimit ?? {});
    checkQuotas(spec?.resourceQuota, spec?.namespaceDefaultResourceQuota);
  },
});
