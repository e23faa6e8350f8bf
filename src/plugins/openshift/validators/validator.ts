// Turns the checks of one custom resource into a plugin that answers as the API server does for its own kinds.
import { definePlugin, expectShape, shape, type Plugin, type Rule } from "../../../sdk/index.ts";
import { finishesDeletion } from "../../finalizers.ts";
import { fault, type Faults } from "./faults.ts";

export const CONFIG_GROUP = "config.openshift.io";
export const SINGLETON_NAME = "cluster";

const INVALID = 422;
const MAX_FAULTS = 100;

interface Checks<T> {
  /** On create and update. `old` is absent on create, and its types are unchecked. */
  readonly faults?: (object: T, old: unknown) => Faults;
  /** On an update of `status`. */
  readonly statusFaults?: (object: T) => Faults;
}

const named = shape.object({ metadata: shape.object({ name: shape.string }) });

function* singletonFaults(object: unknown): Faults {
  const name = expectShape(named, object, "object", INVALID).metadata?.name;
  if (name !== SINGLETON_NAME) yield fault("metadata.name", `must be "${SINGLETON_NAME}": a cluster has only one`);
}

/** A resource of the config group is a singleton too. */
export function validator<T>(group: string, resource: string, type: shape.Shape<T>, checks: Checks<T> = {}): Plugin {
  const { faults, statusFaults } = checks;
  const api = { apiGroups: [group], apiVersions: ["v1"] };
  const rules: Rule[] = [{ ...api, resources: [resource], operations: faults ? ["CREATE", "UPDATE"] : ["CREATE"] }];
  if (statusFaults) rules.push({ ...api, resources: [`${resource}/status`], operations: ["UPDATE"] });

  return definePlugin({
    rules,
    validate({ operation, subResource, object, oldObject }, { deny }) {
      if (finishesDeletion(object, oldObject)) return;
      const typed = expectShape(type, object, "object", INVALID);
      const found = [
        group === CONFIG_GROUP && operation === "CREATE" ? singletonFaults(object) : [],
        (subResource ? statusFaults?.(typed) : faults?.(typed, oldObject)) ?? [],
      ];
      let count = 0;
      for (const some of found) {
        for (const { field, message } of some) {
          if (++count > MAX_FAULTS) return deny("and more faults");
          deny(message, { code: INVALID, field });
        }
      }
    },
  });
}
