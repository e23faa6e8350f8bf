// The checks that the validators share. Each yields its faults, so that a refusal can stop at the first hundred.
import { shape } from "../../../sdk/index.ts";
import { dnsSubdomainFault, type FieldFault } from "../../../sdk/kube.ts";

export type Faults = Iterable<FieldFault>;

export const fault = (field: string, message: string): FieldFault => ({ field, message });

/** The fault of a check that gives a phrase, if it gave one. */
export const faultIn = (field: string, message: string | undefined): Faults => (message ? [fault(field, message)] : []);

export function* required(field: string, value: string | readonly unknown[] | null | undefined): Faults {
  if (!value?.length) yield fault(field, "is required");
}

export function* notNegative(field: string, value: number | bigint | null | undefined): Faults {
  if ((value ?? 0) < 0) yield fault(field, "must not be negative");
}

export function* oneOf(field: string, value: string | null | undefined, choices: readonly string[]): Faults {
  if (!choices.includes(value ?? "")) yield fault(field, `must be one of ${choices.join(", ")}`);
}

/** Checks each item of the list at `field`. */
export function* each<T>(
  field: string,
  items: readonly T[] | null | undefined,
  check: (field: string, item: T) => Faults,
): Faults {
  for (const [at, item] of (items ?? []).entries()) yield* check(`${field}[${at}]`, item);
}

/** Names a Secret or a ConfigMap in `openshift-config`. */
export const reference = shape.object({ name: shape.string });

type Reference = shape.Infer<typeof reference> | null | undefined;

export function optionalReference(field: string, target: Reference): Faults {
  return target?.name ? faultIn(`${field}.name`, dnsSubdomainFault(target.name)) : [];
}

export function requiredReference(field: string, target: Reference): Faults {
  return [...required(`${field}.name`, target?.name), ...optionalReference(field, target)];
}
