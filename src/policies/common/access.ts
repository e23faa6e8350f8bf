// Answers the questions of `authorizer`.
import { messageOf } from "../../base/errors.ts";
import type { AccessDecision, AccessQuestion } from "../../cel/index.ts";
import { serviceAccountUsername, type Action } from "../../kube/rbac.ts";
import type { Context } from "../../sdk/context.ts";
import type { Answers } from "./waiting.ts";

export const asUser = ({ namespace, name }: { namespace: string; name: string }) => ({
  username: serviceAccountUsername(namespace, name),
  groups: ["system:serviceaccounts", `system:serviceaccounts:${namespace}`],
});

export function actionOf({ verb, path, resource }: AccessQuestion): Action {
  if (!resource) return { verb, resource: "", path };
  const { fieldSelector, labelSelector, ...attributes } = resource;
  const raw = (rawSelector: string | undefined) => (rawSelector ? { rawSelector } : undefined);
  return { verb, version: "*", ...attributes, fieldSelector: raw(fieldSelector), labelSelector: raw(labelSelector) };
}

/** May throw a `Pending`. */
export function decide(question: AccessQuestion, context: Context, answers: Answers): AccessDecision {
  const access = context.access(question.serviceAccount && asUser(question.serviceAccount));
  const action = actionOf(question);
  const known = access.known(action);
  if (known !== undefined) return { allowed: known };
  return awaitDecision(question, answers, () => access.can(action));
}

export function awaitDecision(question: AccessQuestion, answers: Answers, ask: () => Promise<boolean>): AccessDecision {
  return answers.get<AccessDecision>(`access ${JSON.stringify(question)}`, () =>
    ask().then(
      (allowed) => ({ allowed }),
      (error: unknown) => ({ allowed: false, error: messageOf(error) }),
    ),
  );
}
