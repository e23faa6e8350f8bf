import type { Write, Writer, Writes } from "../sdk/reads.ts";
import type { Change } from "../cluster/api.ts";
import type { StoredObject } from "../kube/objects.ts";
import type { ClusterCalls } from "./cluster-calls.ts";
import { bareKind } from "./views.ts";

function createWriter(alias: string, declared: Write, calls: ClusterCalls, mayWrite: () => boolean): Writer {
  const { apiVersion, kind } = declared;
  const send = async (change: Change) => {
    if (!declared.verbs.includes(change.verb)) throw new Error(`writes.${alias} does not list the verb ${change.verb}`);
    const stored = mayWrite() ? await calls.write(bareKind(declared), change) : undefined;
    return stored ?? ("object" in change ? change.object : undefined);
  };
  return {
    create: (object) => send({ verb: "create", object: { apiVersion, kind, ...object } }) as Promise<StoredObject>,
    update: (object) => send({ verb: "update", object: { apiVersion, kind, ...object } }) as Promise<StoredObject>,
    patch: (object) => send({ verb: "patch", object }) as Promise<StoredObject>,
    delete: (name, namespace) => send({ verb: "delete", name, namespace }).then(() => undefined),
  };
}

export function createWriters(writes: Writes, calls: ClusterCalls, mayWrite: () => boolean): Record<string, Writer> {
  return Object.fromEntries(
    Object.entries(writes).map(([alias, write]) => [alias, createWriter(alias, write, calls, mayWrite)]),
  );
}
