// The `matchConditions` of a plugin's rule, as the API server has them on a webhook.
import type { UserInfo } from "../../kube/objects.ts";
import type { Action } from "../../kube/rbac.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import { actionOf, asUser, awaitDecision } from "../common/access.ts";
import { compileConditions, firstUnmet } from "../common/conditions.ts";
import { Expressions } from "../common/expressions.ts";
import type { Named } from "../common/fields.ts";
import { Results, Review } from "../common/review.ts";
import { settle } from "../common/waiting.ts";
import { environmentFor } from "./environments.ts";

/** Throws a `PolicyFault`. */
export function compileWebhookConditions(given: readonly Named[]) {
  const at = { document: 0, path: ["matchConditions"] };
  const conditions = compileConditions(new Expressions(), environmentFor("checks", false), given, at);
  return (request: AdmissionRequest, can: (user: UserInfo, action: Action) => Promise<boolean>) => {
    const review = new Review(request);
    review.decide = (question) => {
      const user = question.serviceAccount ? asUser(question.serviceAccount) : request.userInfo;
      return awaitDecision(question, review.answers, () => can(user, actionOf(question)));
    };
    return settle(() => firstUnmet(conditions, new Results(review).forConditions));
  };
}
