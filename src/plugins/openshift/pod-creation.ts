// What the plugins that judge new pods by their namespace share.
import { Refusal, type AdmissionRequest, type Rule, type StoredObject, type View } from "../../sdk/index.ts";

export const POD_CREATION: Rule = { apiGroups: [""], apiVersions: ["v1"], resources: ["pods"], operations: ["CREATE"] };

/** Calls `next` with the request's namespace, at once if the snapshot has it. An unknown namespace is refused. */
export function inNamespace(
  view: View,
  { namespace: name = "" }: AdmissionRequest,
  next: (namespace: StoredObject) => void | Promise<void>,
): void | Promise<void> {
  const known = view.get(name);
  if (known) return next(known);
  return view.fetch(name).then((live) => {
    if (!live) throw new Refusal(`namespace ${JSON.stringify(name)} does not exist`);
    return next(live);
  });
}
