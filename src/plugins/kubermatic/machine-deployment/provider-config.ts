// The settings in a machine's `providerSpec.value`. The machine controller reads their keys in any letter case.
import { expectShape, Refusal, shape } from "../../../sdk/index.ts";
import type { JsonObject } from "../../../sdk/kube.ts";

const FIELD = "spec.template.spec.providerSpec.value";

/** Upstream reports a fault in these settings as an error of its own. */
export const UNUSABLE = 500;

type Fields = Record<string, shape.Shape<unknown>>;

const texts = shape.list(shape.nullable(shape.string));
const anyObject = shape.map(shape.anything);

const CONFIG = {
  sshPublicKeys: texts,
  caPublicKey: shape.string,
  cloudProvider: shape.string,
  cloudProviderSpec: shape.anything,
  operatingSystem: shape.string,
  operatingSystemSpec: shape.anything,
  overwriteCloudConfig: shape.string,
  network: anyObject,
};
const NETWORK = { cidr: shape.string, gateway: shape.string, ipFamily: shape.string, dns: anyObject };
const DNS = { servers: texts };

const FLATCAR = {
  provisioningUtility: shape.string,
  disableAutoUpdate: shape.boolean,
  disableLocksmithD: shape.boolean,
  disableUpdateEngine: shape.boolean,
};

function spellingIn(fields: Fields, key: string): string | undefined {
  const lowerCase = key.toLowerCase();
  return Object.keys(fields).find((name) => name.toLowerCase() === lowerCase);
}

/** The known fields under their proper names. Of two spellings of one, the later counts. */
function respelt(fields: Fields, value: JsonObject): JsonObject {
  const known: JsonObject = {};
  for (const key in value) {
    const name = spellingIn(fields, key);
    if (name && value[key] !== null) known[name] = value[key];
  }
  return known;
}

function readStrictly<F extends Fields>(fields: F, value: unknown, field: string) {
  const settings = expectShape(anyObject, value ?? {}, field, UNUSABLE);
  const unknown = Object.keys(settings).find((key) => !spellingIn(fields, key));
  if (unknown !== undefined) throw new Refusal(`${field} has the unknown field ${JSON.stringify(unknown)}`, UNUSABLE);
  return expectShape(shape.object(fields), respelt(fields, settings), field, UNUSABLE);
}

/** Refuses the request unless the value is there and holds only known fields, rightly typed. */
export function readProviderConfig(value: unknown) {
  if (value == null) throw new Refusal(`${FIELD} is required`, UNUSABLE);
  const config = readStrictly(CONFIG, value, FIELD);
  const network = readStrictly(NETWORK, config.network, `${FIELD}.network`);
  readStrictly(DNS, network.dns, `${FIELD}.network.dns`);
  return config;
}

/** Flatcar settings that cannot be read count as none. */
export function asksForCloudInit(flatcarSettings: unknown): boolean {
  if (anyObject(flatcarSettings)) return false;
  const settings = respelt(FLATCAR, flatcarSettings as JsonObject);
  return settings.provisioningUtility === "cloud-init" && !shape.object(FLATCAR)(settings);
}
