import type { Write, Writer, Writes } from "../sdk/reads.ts";
import type { Change } from "../cluster/api.ts";
import type { StoredObject } from "../kube/objects.ts";
import type { ClusterCalls } from "./cluster-calls.ts";
import { bareKind } from "./views.ts";

/** The API server takes at most 128 bytes, all printable. */
const fieldManagerOf = (policy: string) => `sluice/${policy.replace(/[^!-~]/gu, encodeURIComponent)}`.slice(0, 128);

function createWriter(
  policy: string,
  alias: string,
  declared: Write,
  calls: ClusterCalls,
  mayWrite: () => boolean,
): Writer {
  const { apiVersion, kind } = declared;
  const send = async (change: Change) => {
    if (!declared.verbs.includes(change.verb)) throw new Error(`writes.${alias} does not list the verb ${change.verb}`);
    const { namespace = "" } = "object" in change ? (change.object.metadata ?? {}) : change;
    if (declared.namespaces && !declared.namespaces.includes(namespace))
      throw new Error(`writes.${alias} does not cover the namespace ${JSON.stringify(namespace)}`);
    const stored = mayWrite() ? await calls.write(bareKind(declared), change) : undefined;
    return stored ?? ("object" in change ? change.object : undefined);
  };
  return {
    create: (object) => send({ verb: "create", object: { apiVersion, kind, ...object } }) as Promise<StoredObject>,
    update: (object) => send({ verb: "update", object: { apiVersion, kind, ...object } }) as Promise<StoredObject>,
    patch: (object) => send({ verb: "patch", object }) as Promise<StoredObject>,
    apply(object, { force = false } = {}) {
      const fieldManager = fieldManagerOf(policy);
      return send({
        verb: "apply",
        object: { apiVersion, kind, ...object },
        fieldManager,
        force,
      }) as Promise<StoredObject>;
    },
    delete: (name, namespace) => send({ verb: "delete", name, namespace }).then(() => undefined),
  };
}

export function createWriters(
  policy: string,
  writes: Writes,
  calls: ClusterCalls,
  mayWrite: () => boolean,
): Record<string, Writer> {
  return Object.fromEntries(
    Object.entries(writes).map(([alias, write]) => [alias, createWriter(policy, alias, write, calls, mayWrite)]),
  );
}
