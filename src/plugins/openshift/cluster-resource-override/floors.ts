// The least that a namespace's LimitRanges let a container ask for.
import { expectShape, namespaces, Refusal, shape, type Cluster, type Read } from "../../../sdk/index.ts";
import { Quantity } from "../../../sdk/kube.ts";
import type { Amounts } from "./amounts.ts";

const limitRanges: Read = {
  apiVersion: "v1",
  kind: "LimitRange",
  resource: "limitranges",
  fields: ["spec.limits.type", "spec.limits.min"],
};

export const reads = { namespaces, limitRanges };

export const amountsShape = shape.object({ cpu: shape.stringOrNumber, memory: shape.stringOrNumber });

const specShape = shape.object({ limits: shape.list(shape.object({ type: shape.string, min: amountsShape })) });

const RESOURCES = ["cpu", "memory"] as const;

/** `field` is where the amounts lie, for the refusal of a malformed one. */
export function parseAmounts(texts: shape.Infer<typeof amountsShape> | null | undefined, field: string): Amounts {
  const amounts: Amounts = {};
  for (const resource of RESOURCES) {
    if (texts?.[resource] == null) continue;
    amounts[resource] = Quantity.parse(texts[resource]);
    if (!amounts[resource]) throw new Refusal(`${field}.${resource} must be a quantity, such as 500m or 1Gi`, 400);
  }
  return amounts;
}

export function floorsIn(cluster: Cluster<typeof reads>, namespace: string): Amounts {
  const floors: Amounts = {};
  for (const { metadata, spec } of cluster.limitRanges.list(namespace)) {
    const label = `LimitRange ${metadata.name}: spec`;
    for (const [at, { type, min }] of (expectShape(specShape, spec ?? {}, label).limits ?? []).entries()) {
      const least = type === "Container" ? parseAmounts(min, `${label}.limits[${at}].min`) : {};
      for (const resource of RESOURCES) {
        const [amount, floor] = [least[resource], floors[resource]];
        if (amount && (!floor || amount.compare(floor) < 0)) floors[resource] = amount;
      }
    }
  }
  return floors;
}
