// A plugin's scope that notes what the plugin asks of the cluster.
import type { PluginScope } from "../admission/scope.ts";
import { isObject } from "../kube/json.ts";
import { qualifiedName, type KubeObject, type UserInfo } from "../kube/objects.ts";
import type { Action } from "../kube/rbac.ts";
import type { Access } from "../sdk/context.ts";
import { isThenable } from "../sdk/decorator.ts";
import type { Cluster } from "../sdk/reads.ts";

export type Note = (line: string) => void;

/** An object is only named, since its content may be secret. */
function argumentText(value: unknown): string {
  if (!isObject(value) || !isObject(value.metadata)) return JSON.stringify(value);
  const { name, generateName = "", namespace } = (value as KubeObject).metadata;
  return qualifiedName(name ?? generateName, namespace);
}

const foundText = (found: unknown) => (Array.isArray(found) ? `${found.length} found` : found ? "found" : "not found");

/** Views and writers are plain objects of functions, under the aliases that the plugin chose. */
function noting<T extends object>(byAlias: T, note: Note, outcome: (result: unknown) => string): T {
  const wrap = (alias: string, methods: object): object =>
    Object.fromEntries(
      Object.entries(methods as Record<string, (...args: unknown[]) => unknown>).map(([method, call]) => [
        method,
        (...args: unknown[]) => {
          const result = call(...args);
          const asked = `${alias}.${method}(${args
            .filter((it) => it !== undefined)
            .map(argumentText)
            .join(", ")})`;
          if (method === "of") return wrap(asked, result as object);
          const noted = (value: unknown) => (note(`${asked}: ${outcome(value)}`), value);
          return isThenable(result) ? result.then(noted) : noted(result);
        },
      ]),
    );
  return Object.fromEntries(Object.entries(byAlias).map(([alias, it]) => [alias, wrap(alias, it as object)])) as T;
}

function notingAccess(access: Access, { username }: UserInfo, note: Note): Access {
  const noted = <T extends boolean | undefined>(
    { verb, resource, subresource, name, namespace }: Action,
    allowed: T,
  ) => {
    const what = [verb, subresource ? `${resource}/${subresource}` : resource, name, namespace && `in ${namespace}`];
    if (allowed !== undefined) note(`may ${username} ${what.filter(Boolean).join(" ")}: ${allowed ? "yes" : "no"}`);
    return allowed;
  };
  return {
    known: (action) => noted(action, access.known(action)),
    can: async (action) => noted(action, await access.can(action)),
  };
}

/** `later` takes work that must not count as the plugin's time. */
export function notingScope(
  scope: PluginScope,
  read: Note,
  wrote: Note,
  later: (work: () => void) => void,
): PluginScope {
  const cluster = noting(scope.cluster, read, foundText);
  return {
    ...scope,
    cluster,
    // A derived value may come from the cache, so it is built once more to see what it rests on.
    derive<T>(build: (cluster: Cluster, key: string) => T, key?: string): T {
      const value = scope.derive(build, key);
      later(() => build(cluster, key ?? ""));
      return value;
    },
    access: (user) => notingAccess(scope.access(user), user, read),
    writers: (mayWrite) => noting(scope.writers(mayWrite), wrote, () => "discarded"),
  };
}
