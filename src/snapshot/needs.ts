import { qualifiedResource, type KindPart } from "../kube/objects.ts";
import { selectorText } from "../kube/selectors.ts";

/** Dotted paths. `undefined` for whole objects. */
export type Fields = readonly string[] | undefined;

/** What the snapshot must hold of one kind. It is plain data, so that any thread can be told. */
export interface KindNeed extends KindPart {
  readonly fields: Fields;
  /** Within a kind, equal ids stand for equal functions. */
  readonly indexes: readonly string[];
}

const limitsOf = ({ namespace, selector }: KindPart) =>
  (namespace ? ` in ${namespace}` : "") + (selector ? ` with ${selectorText(selector)}` : "");

/** The name that a table goes by. Each watch has one, so a part of a kind has its own. */
export const tableName = (part: KindPart) => `${part.apiVersion}/${part.resource}${limitsOf(part)}`;

/** For people. */
export const tableLabel = (part: KindPart) => qualifiedResource(part) + limitsOf(part);

const hasField = (held: readonly string[], field: string) =>
  held.some((path) => field === path || field.startsWith(`${path}.`));

export const coversFields = (held: Fields, wanted: Fields) =>
  !held || held === wanted || (wanted?.every((field) => hasField(held, field)) ?? false);

const distinct = (values: readonly string[]) => [...new Set(values)].sort();

/** What objects are sure to have, when some were trimmed to the one and some to the other. */
export function commonFields(left: Fields, right: Fields): Fields {
  if (!left || !right) return left ?? right;
  return distinct([...left, ...right].filter((field) => hasField(left, field) && hasField(right, field)));
}

/** One need for each kind, by its table's name. */
export function mergeNeeds(needs: readonly KindNeed[]): Map<string, KindNeed> {
  const merged = new Map<string, KindNeed>();
  for (const need of needs) {
    const other = merged.get(tableName(need)) ?? need;
    const { apiVersion, kind, resource, namespace, selector } = other;
    const fields = need.fields && other.fields && distinct([...need.fields, ...other.fields]);
    const indexes = distinct([...need.indexes, ...other.indexes]);
    merged.set(tableName(need), { apiVersion, kind, resource, namespace, selector, fields, indexes });
  }
  return merged;
}
