import type { Action } from "../../../sdk/index.ts";
import { management } from "../rules.ts";

/** An action on a resource of `management.cattle.io`. */
export const managementAction = (verb: string, resource: string, name?: string, namespace?: string): Action => ({
  ...management(resource),
  verb,
  name,
  namespace,
});
