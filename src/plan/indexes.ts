// An index goes by an id, so that the snapshot keeps it from one plan to the next.
import type { KindRef, StoredObject } from "../kube/objects.ts";
import { rbacReads } from "../sdk/common-reads.ts";
import type { Plugin } from "../sdk/plugin.ts";
import type { Read } from "../sdk/reads.ts";
import { tableName } from "../snapshot/needs.ts";
import { isBuiltIn } from "./code.ts";
import type { PolicyCode } from "./spec.ts";
import { bareKind } from "../services/views.ts";

type Keys = (object: StoredObject) => readonly string[];

export interface PolicyIndex {
  readonly kind: KindRef;
  readonly id: string;
  readonly keys: Keys;
}

const RBAC_READS = Object.values<Read>(rbacReads);

/** The key of the policy whose function it is, if that is a user's. */
export const ownerKeyOf = (id: string) => /@([^@]+)$/.exec(id)?.[1];

/** The id without what changes from one plan to the next. */
export const indexLabel = (id: string) => id.replace(/@[^@]+$/, "");

/**
 * Sluice's own indexes go by their names, and plugins share them. A user's may rest on the plugin's config, so its id
 * changes with the policy's key.
 */
export function indexId(code: PolicyCode, plugin: Plugin, alias: string, name: string): string {
  const keys = plugin.reads?.[alias]?.indexes?.[name];
  const isOwn = isBuiltIn(code) || RBAC_READS.some(({ indexes }) => keys && indexes?.[name] === keys);
  return isOwn ? name : `${code.name}: ${alias}.${name}@${code.key}`;
}

export const indexesOf = ({ apiVersion, kind, resource, indexes = {} }: Read, idOf: (name: string) => string) =>
  Object.entries(indexes).map(([name, keys]) => ({ kind: { apiVersion, kind, resource }, id: idOf(name), keys }));

export const RBAC_INDEXES = RBAC_READS.flatMap((read) => indexesOf(read, (name) => name));

/** The function behind each index that the policy needs, those of its access checks included. */
export function indexFunctionsOf(code: PolicyCode, plugin: Plugin): PolicyIndex[] {
  return [
    ...Object.entries(plugin.reads ?? {}).flatMap(([alias, read]) =>
      indexesOf(read, (name) => indexId(code, plugin, alias, name)),
    ),
    ...(plugin.authorizes ? RBAC_INDEXES : []),
  ];
}

/** Finds an index among these by its kind and id. */
export function functionsById(indexes: readonly PolicyIndex[]): (kind: KindRef, id: string) => Keys {
  return (kind, id) => {
    const found = indexes.find((it) => it.id === id && tableName(it.kind) === tableName(bareKind(kind)));
    if (!found) throw new Error(`no plugin declares the index ${id} of ${kind.resource}`);
    return found.keys;
  };
}
