import type { PatchOperation } from "../../admission/patch.ts";
import { cloneJson, isObject, own, setOwn, stringifyJson, type JsonObject } from "../../kube/json.ts";
import { stepsOf } from "../secrets.ts";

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

/** Applies one operation, and returns what it displaced. */
function apply(root: unknown, steps: readonly string[], operation: PatchOperation): unknown {
  const parent = steps.slice(0, -1).reduce((value, step) => own(value as JsonObject, step), root);
  const key = steps.at(-1) ?? "";
  const values = operation.op === "remove" ? [] : [cloneJson(operation.value)];
  if (Array.isArray(parent)) return parent.splice(Number(key), operation.op === "add" ? 0 : 1, ...values)[0];
  if (!isObject(parent)) return undefined;
  const old = own(parent, key);
  setOwn(parent, key, values[0]);
  return old;
}

/** With `before`, changed and removed fields show their old values. */
export function readableDiff(patch: readonly PatchOperation[], before?: unknown): string[] {
  const current = cloneJson(before);
  return patch.flatMap((operation) => {
    const steps = stepsOf(operation.path);
    const old = apply(current, steps, operation);
    if (operation.op === "add") return added(steps, operation.value);
    const was = old === undefined ? [] : [stringifyJson(old)];
    if (operation.op === "remove") return [`- ${fieldPath(steps)}`, ...was].join(": ");
    return `~ ${fieldPath(steps)}: ${[...was, stringifyJson(operation.value)].join(" -> ")}`;
  });
}
