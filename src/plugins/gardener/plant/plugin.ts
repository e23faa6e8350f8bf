// PlantValidator: records who created a Plant, and admits it only in a living Project and with a Secret of its own.
import {
  definePlugin,
  expectShape,
  Refusal,
  shape,
  type Read,
  type Site,
  type StoredObject,
  type View,
} from "../../../sdk/index.ts";
import { qualifiedName } from "../../../sdk/kube.ts";
import { Reservations, type ReservationReads, type ReservationWrites } from "../../reservations.ts";

const GROUP = "core.gardener.cloud";
const CREATOR_ANNOTATION = "gardener.cloud/created-by";

const plantShape = shape.object({
  metadata: shape.metadata,
  spec: shape.object({ secretRef: shape.object({ name: shape.string }) }),
});

type PlantSpec = Pick<shape.Infer<typeof plantShape>, "spec">;
type Plant = StoredObject & PlantSpec;
type Project = StoredObject & { spec?: { namespace?: string | null } | null };

const secretOf = ({ spec }: PlantSpec) => spec?.secretRef?.name ?? "";

const secretKeyOf = (plant: Plant) => qualifiedName(secretOf(plant), plant.metadata.namespace);

const projects: Read<Project> = {
  apiVersion: `${GROUP}/v1beta1`,
  kind: "Project",
  resource: "projects",
  fields: ["spec.namespace", "metadata.deletionTimestamp"],
  indexes: { namespace: ({ spec }) => (spec?.namespace ? [spec.namespace] : []) },
};

const plants: Read<Plant> = {
  apiVersion: `${GROUP}/v1beta1`,
  kind: "Plant",
  resource: "plants",
  fields: ["spec.secretRef.name"],
  indexes: { secret: (plant) => [secretKeyOf(plant)] },
};

type Reads = ReservationReads & { projects: Read<Project>; holders: Read<Plant> };

/** A Project may be newer than its watch event. */
async function ownersOf(view: View<Project>, namespace: string): Promise<Project[]> {
  const known = view.byIndex("namespace", namespace);
  return known.length > 0 ? known : (await view.fetchList()).filter(({ spec }) => spec?.namespace === namespace);
}

const plantApi = { apiGroups: [GROUP], apiVersions: ["*"] };

export default (config: unknown, site: Site) => {
  if (config !== undefined) throw new Error("it takes no config");
  const secrets = new Reservations(site, "plant-secret", secretKeyOf);
  return definePlugin<Reads, ReservationWrites>({
    rules: [
      { ...plantApi, resources: ["plants"], operations: ["CREATE"], phase: "mutate" },
      { ...plantApi, resources: ["plants", "plants/status"], operations: ["CREATE", "UPDATE"], phase: "validate" },
    ],
    reads: { ...secrets.reads, projects, holders: plants },
    writes: secrets.writes,
    controller: secrets.controller(),

    mutate({ object, userInfo }) {
      const plant = expectShape(plantShape, object);
      ((plant.metadata ??= {}).annotations ??= {})[CREATOR_ANNOTATION] = userInfo.username ?? "";
    },

    async validate({ operation, object, oldObject, namespace = "" }, context) {
      const { cluster, deny } = context;
      const plant = expectShape(plantShape, object);
      const old = oldObject && expectShape(plantShape, oldObject, "oldObject");
      const creator = plant.metadata?.annotations?.[CREATOR_ANNOTATION];
      if (old && creator !== undefined && creator !== old.metadata?.annotations?.[CREATOR_ANNOTATION]) {
        return deny("may be removed, but not changed", { field: `metadata.annotations[${CREATOR_ANNOTATION}]` });
      }
      if (operation === "UPDATE" && plant.metadata?.deletionTimestamp) return;
      const name = plant.metadata?.name ?? "";

      const owners = await ownersOf(cluster.projects, namespace);
      if (owners.length === 0) throw new Refusal(`the namespace ${namespace} belongs to no Project`, 500);
      const ending = owners.find(({ metadata }) => metadata.deletionTimestamp);
      if (ending) return deny(`the Plant ${name} lies in the Project ${ending.metadata.name}, which is being deleted`);

      const secret = secretOf(plant);
      const key = qualifiedName(secret, namespace);
      const used = (by: string) =>
        new Refusal(`spec.secretRef.name: ${by} already uses the Secret ${JSON.stringify(secret)}`);
      const checkAmong = (candidates: readonly Plant[]) => {
        const rival = candidates.find((other) => other.metadata.name !== name && secretOf(other) === secret);
        if (rival) throw used(`the Plant ${rival.metadata.name}`);
      };
      // A new claim on a Secret is checked live. The frequent status updates keep theirs, and use the snapshot.
      if (old && secretOf(old) === secret) return checkAmong(cluster.holders.byIndex("secret", key));
      checkAmong(await cluster.holders.fetchList({ namespace }));
      if (!(await secrets.take(context, key, object))) throw used("a Plant that is being written");
      checkAmong(await cluster.holders.fetchList({ namespace }));
    },
  });
};
