// Keeps the values of Secrets out of what a job writes or logs.
import type { Guarding } from "../../background/jobs/job.ts";
import { isSecret, SecretValues } from "../../recording/redact/secret-values.ts";
import type { ClusterCalls } from "../../services/cluster-calls.ts";

/** Policies get `calls`: each Secret that one reads is noted for all the work then under way. None can write. */
export function guardSecrets(given: ClusterCalls): { calls: ClusterCalls; guarding: Guarding } {
  const open = new Set<SecretValues>();
  function noted<T>(object: T): T {
    if (isSecret(object)) for (const values of open) values.noteForeign(object);
    return object;
  }
  const calls: ClusterCalls = {
    get: (...which) => given.get(...which).then(noted),
    list: (...which) => given.list(...which).then((objects) => objects.map(noted)),
    write: () => Promise.reject(new Error("a policy cannot write while it looks at stored objects")),
    reviewAccess: (...question) => given.reviewAccess(...question),
    discover: (group) => given.discover(group),
    recall: (key) => given.recall(key),
    remember: (key, found) => given.remember(key, found),
  };
  const guarding: Guarding = (work) => {
    const values = new SecretValues();
    open.add(values);
    const note = (object: unknown) => (isSecret(object) ? values.note(object) : undefined);
    return work({ note, conceal: values.conceal }).finally(() => open.delete(values));
  };
  return { calls, guarding };
}
