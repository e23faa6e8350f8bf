// Whether a label selector is one that Kubernetes would accept.
import { labelKeyFault, labelValueFault } from "./names.ts";
import type { Labels, LabelSelector, SelectorRequirement } from "./selectors.ts";
import * as shape from "./shape.ts";

export interface FieldFault {
  /** Such as `spec.selector.matchExpressions[0].key`. */
  readonly field: string;
  /** A phrase that follows the field's path. */
  readonly message: string;
}

export const labelSelector = shape.object({
  matchLabels: shape.stringMap,
  matchExpressions: shape.list(shape.object({ key: shape.string, operator: shape.string, values: shape.strings })),
});

function nameFaults(field: string, name: string, faultOf: (name: string) => string | undefined): FieldFault[] {
  const fault = faultOf(name);
  return fault ? [{ field, message: `${JSON.stringify(name)} ${fault}` }] : [];
}

/** The faults of the keys and values of a set of labels that lies at `field`. */
function labelFaults(labels: Labels, field: string): FieldFault[] {
  return Object.entries(labels ?? {}).flatMap(([key, value]) => [
    ...nameFaults(field, key, labelKeyFault),
    ...nameFaults(field, value, labelValueFault),
  ]);
}

/** Whether the operator is known, and has values exactly if it takes them. */
export function operatorFaults({ operator, values }: SelectorRequirement, field: string): FieldFault[] {
  switch (operator) {
    case "In":
    case "NotIn":
      return values?.length ? [] : [{ field: `${field}.values`, message: `must not be empty with ${operator}` }];
    case "Exists":
    case "DoesNotExist":
      return values?.length ? [{ field: `${field}.values`, message: `must be empty with ${operator}` }] : [];
    default:
      return [{ field: `${field}.operator`, message: "must be In, NotIn, Exists or DoesNotExist" }];
  }
}

function requirementFaults(requirement: SelectorRequirement, field: string): FieldFault[] {
  return [
    ...operatorFaults(requirement, field),
    ...nameFaults(`${field}.key`, requirement.key ?? "", labelKeyFault),
    ...(requirement.values ?? []).flatMap((value, at) => nameFaults(`${field}.values[${at}]`, value, labelValueFault)),
  ];
}

/** The faults of the selector that lies at `field`. An absent or empty selector has none. */
export function selectorFaults(selector: LabelSelector | null | undefined, field: string): FieldFault[] {
  return [
    ...labelFaults(selector?.matchLabels, `${field}.matchLabels`),
    ...(selector?.matchExpressions ?? []).flatMap((requirement, at) =>
      requirementFaults(requirement, `${field}.matchExpressions[${at}]`),
    ),
  ];
}
