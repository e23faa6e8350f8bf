import type { PatchOperation } from "../../admission/patch.ts";
import { applyOperation, stepsOf } from "../../admission/pointer.ts";
import { cloneJson, isObject, stringifyJson } from "../../kube/json.ts";

/** Such as `spec.containers[0].image` or `metadata.labels["example.com/team"]`. */
function fieldPath(steps: readonly string[]): string {
  const spelled = steps.map((step) =>
    /^[a-z_][\w-]*$/i.test(step) ? `.${step}` : `[${/^\d+$/.test(step) ? step : JSON.stringify(step)}]`,
  );
  return spelled.join("").replace(/^\./, "");
}

/** A line for each field of an object, however deep. */
function added(steps: readonly string[], value: unknown): string[] {
  const entries = isObject(value) || (Array.isArray(value) && value.some(isObject)) ? Object.entries(value) : [];
  if (entries.length === 0) return [`+ ${fieldPath(steps)}: ${stringifyJson(value)}`];
  return entries.flatMap(([key, child]) => added([...steps, key], child));
}

/** With `before`, changed and removed fields show their old values. */
export function readableDiff(patch: readonly PatchOperation[], before?: unknown): string[] {
  const current = cloneJson(before);
  return patch.flatMap((operation) => {
    const steps = stepsOf(operation.path);
    const old = applyOperation(current, operation);
    if (operation.op === "add") return added(steps, operation.value);
    const was = old === undefined ? [] : [stringifyJson(old)];
    if (operation.op === "remove") return [`- ${fieldPath(steps)}`, ...was].join(": ");
    return `~ ${fieldPath(steps)}: ${[...was, stringifyJson(operation.value)].join(" -> ")}`;
  });
}
