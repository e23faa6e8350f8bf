// The two Settings that hold JSON. Rancher decodes them in Go, where a key matches in any case, every repeat of a key
// must have the right type, and `1.0` is no integer. `JSON.parse` hides all three, so the members are read as text.
import { parseInteger } from "../common/go-values.ts";
import { invalid } from "../common/review.ts";
import { budgetFault, priorityFault, type Budget, type Priority } from "../common/scheduling.ts";

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]:]|[^\s"{}[\]:,]+/g;

function isObjectOrNull(json: string): boolean {
  try {
    const value: unknown = JSON.parse(json);
    return typeof value === "object" && !Array.isArray(value);
  } catch {
    return false;
  }
}

/** Each top-level key in lower case, with the first token of its value. */
function* members(json: string): Generator<[key: string, token: string]> {
  if (!isObjectOrNull(json)) throw invalid("value", "must be a JSON object");
  let [depth, key, previous] = [0, "", ""];
  for (const [token] of json.matchAll(TOKEN)) {
    if (depth === 1 && token === ":") key = (JSON.parse(previous) as string).toLowerCase();
    if (depth === 1 && previous === ":") yield [key, token];
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
    previous = token;
  }
}

function textOf(token: string, name: string): string | undefined {
  if (token === "null") return undefined;
  if (token.startsWith('"')) return JSON.parse(token) as string;
  throw invalid("value", `${name} must be a string`);
}

export function defaultPriorityFault(json: string): string | undefined {
  const priority: Priority = {};
  for (const [key, token] of members(json)) {
    if (key === "preemptionpolicy") priority.preemptionPolicy = textOf(token, "preemptionPolicy");
    if (key !== "value" || token === "null") continue;
    priority.value = parseInteger(token);
    if (priority.value === undefined) return "the priority's value must be an integer";
  }
  return priorityFault(priority);
}

const BOUNDS = ["minAvailable", "maxUnavailable"] as const;

export function defaultBudgetFault(json: string): string | undefined {
  const budget: Budget = {};
  for (const [key, token] of members(json)) {
    const bound = BOUNDS.find((name) => name.toLowerCase() === key);
    if (bound) budget[bound] = textOf(token, bound) ?? budget[bound];
  }
  return budgetFault(budget, BOUNDS);
}
