import { selectFields, type Selection } from "../kube/field-paths.ts";
import { isObject, setOwn, type JsonObject } from "../kube/json.ts";
import type { KindRef, StoredObject } from "../kube/objects.ts";
import type { Fields } from "./needs.ts";

const IDENTITY = ["apiVersion", "kind", "metadata.name", "metadata.namespace", "metadata.uid"];
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

function pick(value: unknown, selection: Selection): unknown {
  if (selection === true) return value;
  if (Array.isArray(value)) return value.map((item) => pick(item, selection));
  if (!isObject(value)) return value;
  const picked: JsonObject = {};
  for (const [key, below] of selection) if (Object.hasOwn(value, key)) setOwn(picked, key, pick(value[key], below));
  return picked;
}

function withoutManagedFields(object: StoredObject): StoredObject {
  return { ...object, metadata: { ...object.metadata, managedFields: undefined } as StoredObject["metadata"] };
}

/** kubectl's annotation holds a copy of the data. */
function withoutSecretData({ data: _data, stringData: _stringData, ...secret }: StoredObject): StoredObject {
  if (!secret.metadata.annotations) return secret;
  const { [LAST_APPLIED]: _copy, ...annotations } = secret.metadata.annotations;
  return { ...secret, metadata: { ...secret.metadata, annotations } };
}

/** Returns a function that cuts an object down to what the table keeps, and leaves the original as it is. */
export function createTrimmer(kind: KindRef, fields: Fields): (object: StoredObject) => StoredObject {
  const selection = fields && selectFields([...IDENTITY, ...fields]);
  const trim = selection ? (object: StoredObject) => pick(object, selection) as StoredObject : withoutManagedFields;
  return kind.apiVersion === "v1" && kind.resource === "secrets" ? (object) => withoutSecretData(trim(object)) : trim;
}
