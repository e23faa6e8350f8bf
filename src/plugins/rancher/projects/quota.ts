import { shape } from "../../../sdk/index.ts";
import type { Quantity } from "../../../sdk/kube.ts";
import { invalid } from "../rbac/checks.ts";
import { CONTAINER_LIMIT_KEYS, readQuantity } from "./container-limits.ts";

const RESOURCES = [
  ...CONTAINER_LIMIT_KEYS,
  "requestsStorage",
  "pods",
  "services",
  "servicesNodePorts",
  "servicesLoadBalancers",
  "replicationControllers",
  "secrets",
  "configMaps",
  "persistentVolumeClaims",
];

const PROJECT = "spec.resourceQuota";
const DEFAULT = "spec.namespaceDefaultResourceQuota";

export const textsShape = (keys: readonly string[]) =>
  shape.object(Object.fromEntries(keys.map((key) => [key, shape.string])));

const amountsShape = textsShape(RESOURCES);
export const quotaShape = shape.object({ limit: amountsShape, usedLimit: amountsShape });

type Amounts = shape.Infer<typeof amountsShape> | null | undefined;
type Quota = shape.Infer<typeof quotaShape> | null | undefined;
type Quantities = ReadonlyMap<string, Quantity | undefined>;

const keysOf = (amounts: Amounts) => RESOURCES.filter((key) => amounts?.[key]);

const parseAll = (field: string, amounts: Amounts): Quantities =>
  new Map(keysOf(amounts).map((key) => [key, readQuantity(`${field}.${key}`, amounts?.[key], 500)]));

function checkWithin(field: string, amounts: Amounts, limits: Quantities): void {
  const outside = [...parseAll(field, amounts)]
    .filter(([key, amount]) => amount && (amount.sign() < 0 || amount.compare(limits.get(key) ?? amount) > 0))
    .map(([key]) => `${key}=${amounts?.[key]}`);
  if (outside.length > 0) throw invalid(field, `negative, or above the project's limit: ${outside.join(", ")}`);
}

/** A project's quota comes with a default for its namespaces on the same resources, and has room for that and for what is in use. */
export function checkQuotas(project: Quota, byDefault: Quota): void {
  if (!project && !byDefault) return;
  if (!project) throw invalid(PROJECT, `is required with ${DEFAULT}`);
  if (!byDefault) throw invalid(DEFAULT, `is required with ${PROJECT}`);

  const [limited, defaulted] = [keysOf(project.limit), keysOf(byDefault.limit)];
  if (limited.length !== defaulted.length) throw invalid(PROJECT, `must limit the same resources as ${DEFAULT}`);
  const missing = limited.filter((key) => !defaulted.includes(key));
  if (missing.length > 0) throw invalid(DEFAULT, `lacks what ${PROJECT} limits: ${missing.join(", ")}`);

  const limits = parseAll(`${PROJECT}.limit`, project.limit);
  checkWithin(`${DEFAULT}.limit`, byDefault.limit, limits);
  checkWithin(`${PROJECT}.usedLimit`, project.usedLimit, limits);
}
