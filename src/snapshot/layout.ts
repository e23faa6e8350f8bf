import { qualifiedResource, type KindRef, type StoredObject } from "../kube/objects.ts";
import { MAX_TABLES } from "./memory.ts";

export type IndexFunction = (object: StoredObject) => readonly string[];

/** What one plugin needs of one kind. */
export interface TableNeed extends KindRef {
  readonly fields?: readonly string[];
  readonly indexes?: Readonly<Record<string, IndexFunction>>;
}

/** One watched kind, with all that any plugin needs of it. */
export interface TableLayout {
  readonly id: number;
  readonly kind: KindRef;
  /** The kind as messages and metrics name it. */
  readonly label: string;
  /** Absent where some plugin needs whole objects. */
  readonly fields: readonly string[] | undefined;
  readonly indexes: readonly IndexFunction[];
}

export const isSameResource = (left: KindRef, right: KindRef) =>
  left.resource === right.resource && left.apiVersion === right.apiVersion;

/** Every thread plans from the same plugins in the same order, and so agrees on the ids. */
export function planTables(needs: readonly TableNeed[]): TableLayout[] {
  const kinds = needs.filter((need, at) => needs.findIndex((other) => isSameResource(need, other)) === at);
  if (kinds.length > MAX_TABLES)
    throw new Error(`the plugins read ${kinds.length} kinds, and the limit is ${MAX_TABLES}`);
  return kinds.map(({ apiVersion, kind: kindName, resource }, id) => {
    const kind = { apiVersion, kind: kindName, resource };
    const sharing = needs.filter((need) => isSameResource(need, kind));
    const trimmed = sharing.every((need) => need.fields);
    return {
      id,
      kind,
      label: qualifiedResource(kind),
      fields: trimmed ? [...new Set(sharing.flatMap((need) => need.fields ?? []))] : undefined,
      indexes: [...new Set(sharing.flatMap((need) => Object.values(need.indexes ?? {})))],
    };
  });
}
