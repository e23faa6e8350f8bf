import { shape } from "../../../../sdk/index.ts";
import { isObject } from "../../../../sdk/kube.ts";
import type { Faults } from "../faults.ts";
import { holdsOnlyAccountToken } from "./account-token.ts";

/** The fields that give a volume its source. Of several, the earliest here decides its type. */
// prettier-ignore
const SOURCES = [
  "hostPath", "emptyDir", "gcePersistentDisk", "awsElasticBlockStore", "gitRepo", "secret", "nfs", "iscsi", "glusterfs",
  "persistentVolumeClaim", "rbd", "flexVolume", "cinder", "cephfs", "flocker", "downwardAPI", "fc", "azureFile",
  "configMap", "vsphereVolume", "quobyte", "azureDisk", "photonPersistentDisk", "projected", "portworxVolume",
  "scaleIO", "storageos", "csi", "ephemeral", "image",
];

const SPELLED_OTHERWISE: Record<string, string> = {
  cephfs: "cephFS",
  storageos: "storageOS",
  vsphereVolume: "vsphere",
};

/** The types as an SCC's `volumes` spells them. */
export const VOLUME_TYPES = SOURCES.map((source) => SPELLED_OTHERWISE[source] ?? source);

const SOURCE_POSITIONS = new Map(SOURCES.map((source, position) => [source, position]));

const anyObject: shape.Shape<object> = (value) => (isObject(value) ? undefined : { path: "", expected: "an object" });

export const volume = shape.object({
  ...Object.fromEntries(SOURCES.map((source) => [source, anyObject])),
  projected: anyObject,
  flexVolume: shape.object({ driver: shape.string }),
});

type Volume = shape.Infer<typeof volume>;

function typeOf(fields: Readonly<Record<string, unknown>>): string | undefined {
  let earliest = SOURCES.length;
  for (const key in fields) {
    if (fields[key] != null) earliest = Math.min(earliest, SOURCE_POSITIONS.get(key) ?? earliest);
  }
  return VOLUME_TYPES[earliest];
}

export class VolumeRule {
  readonly #types: ReadonlySet<string>;
  readonly #allowsAny: boolean;
  /** Empty where the driver makes no difference. */
  readonly #flexDrivers: readonly string[];

  constructor(types: readonly string[], flexDrivers: readonly string[]) {
    this.#types = new Set(types);
    this.#allowsAny = this.#types.has("*");
    this.#flexDrivers = this.#allowsAny || this.#types.has("flexVolume") ? flexDrivers : [];
  }

  check(volumes: readonly Volume[], faults: Faults): void {
    const drivers = this.#flexDrivers;
    volumes.forEach((volume, at) => {
      if (!this.#allowsTypeOf(volume, at)) {
        faults.add()?.push(`spec.volumes[${at}] must not be of ${describeType(volume)}`);
      }
      if (drivers.length > 0 && volume.flexVolume && !drivers.includes(volume.flexVolume.driver ?? "")) {
        faults.add()?.push(`spec.volumes[${at}].flexVolume.driver must be ${drivers.join(" or ")}`);
      }
    });
  }

  #allowsTypeOf(volume: Volume, at: number): boolean {
    if (this.#allowsAny) return true;
    const type = typeOf(volume);
    if (type === undefined) return false;
    if (this.#types.has(type)) return true;
    // The token was once a secret volume, and SCCs from that time must not refuse every pod.
    return (
      type === "projected" &&
      this.#types.has("secret") &&
      holdsOnlyAccountToken(volume.projected, `object.spec.volumes[${at}].projected`)
    );
  }
}

function describeType(volume: Volume): string {
  const type = typeOf(volume);
  return type ? `type ${type}` : "an unknown type";
}
