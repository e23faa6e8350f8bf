// The two Settings that hold JSON.
import { memberReader, textOf } from "../common/go-json.ts";
import { parseInteger } from "../common/go-values.ts";
import { budgetFault, priorityFault, type Budget, type Priority } from "../common/scheduling.ts";

const FIELD = "value";
const BOUNDS = ["minAvailable", "maxUnavailable"] as const;

const priorityMembers = memberReader(FIELD, ["preemptionPolicy", "value"]);
const budgetMembers = memberReader(FIELD, BOUNDS);

export function defaultPriorityFault(json: string): string | undefined {
  const priority: Priority = {};
  for (const [key, source] of priorityMembers(json)) {
    if (key === "preemptionPolicy") priority.preemptionPolicy = textOf(FIELD, key, source);
    else if (source !== "null") {
      priority.value = parseInteger(source);
      if (priority.value === undefined) return "the priority's value must be an integer";
    }
  }
  return priorityFault(priority);
}

export function defaultBudgetFault(json: string): string | undefined {
  const budget: Budget = {};
  for (const [key, source] of budgetMembers(json)) budget[key] = textOf(FIELD, key, source) ?? budget[key];
  return budgetFault(budget, BOUNDS);
}
