import {
  definePlugin,
  expectShape,
  Refusal,
  shape,
  type Context,
  type Read,
  type StoredObject,
} from "../../../sdk/index.ts";
import { qualifiedName } from "../../../sdk/kube.ts";
import { deletedName, objectsOf } from "../common/review.ts";
import { management, MANAGEMENT_API_VERSION, rancherRule } from "../rules.ts";

const MACHINE_GROUP = "rke-machine.cattle.io";

const driverShape = shape.object({ spec: shape.object({ active: shape.boolean, displayName: shape.string }) });

type Node = StoredObject & { status?: { nodeTemplateSpec?: { driver?: string | null } | null } | null };

const nodes: Read<Node> = {
  apiVersion: MANAGEMENT_API_VERSION,
  kind: "Node",
  resource: "nodes",
  fields: ["status.nodeTemplateSpec.driver"],
  indexes: { driver: ({ status }) => (status?.nodeTemplateSpec ? [status.nodeTemplateSpec.driver ?? ""] : []) },
};

/** Each driver adds its kind of machine while Rancher runs, so the kind is looked up for each review. */
const machines: Read = { apiVersion: `${MACHINE_GROUP}/v1`, kind: "*", resource: "*", watch: false, verbs: ["list"] };

const reads = { nodes, machines };

async function machineOf(
  driver: string,
  { cluster, discover }: Context<typeof reads>,
): Promise<StoredObject | undefined> {
  const wanted = `${driver}machine`.toLowerCase();
  const kind = (await discover(MACHINE_GROUP)).find((served) => served.kind.toLowerCase() === wanted);
  return kind && (await cluster.machines.of(kind).fetchList({ limit: 1 }))[0];
}

export default definePlugin({
  rules: [rancherRule(management("nodedrivers"), "validate", ["UPDATE", "DELETE"], { scope: "Cluster" })],
  reads,

  async validate(request, context) {
    const { active, displayName } = expectShape(driverShape, request.oldObject, "oldObject", 500).spec ?? {};
    if (!active || (request.operation === "UPDATE" && objectsOf(request, driverShape).object.spec?.active)) return;
    const driver = displayName ?? "";
    const user = context.cluster.nodes.byIndex("driver", driver)[0] ?? (await machineOf(driver, context));
    if (!user) return;
    const name = qualifiedName(user.metadata.name, user.metadata.namespace);
    throw new Refusal(
      `the node driver ${deletedName(request)} must stay active while the ${user.kind} ${name} uses it`,
      400,
    );
  },
});
