// Parts of an object that a mutator must leave alone, since an edit would fail the write or set a controller looping.
import { cloneJson, equalJson, isObject, type JsonObject } from "../kube/json.ts";
import type { KubeObject } from "../kube/objects.ts";
import type { AdmissionRequest } from "../sdk/request.ts";

/** Takes back the edits that the object cannot have. */
export type Guard = (object: KubeObject) => void;

const specOf = (object: KubeObject | null): JsonObject => (isObject(object?.spec) ? object.spec : {});
const itemsOf = (list: unknown): JsonObject[] => (Array.isArray(list) ? list.filter(isObject) : []);
const namesake = (list: unknown, { name }: JsonObject) => itemsOf(list).find((it) => it.name === name);
const without = (key: string, list: unknown) => itemsOf(list).map((item) => ({ ...item, [key]: undefined }));
const isWithin = (some: JsonObject[], all: JsonObject[]) =>
  some.every((it) => all.some((other) => equalJson(it, other)));

const CONTAINER_LISTS = ["containers", "initContainers"];
/** A pod that waits at a scheduling gate can still be steered. */
const PLACEMENT = ["nodeSelector", "affinity"];
const OPEN_FIELDS = ["tolerations", "activeDeadlineSeconds", "schedulingGates"];

/** Whether the API server lets a pod's spec go from the one to the other. */
function mayBecome(old: JsonObject, spec: JsonObject): boolean {
  const open = itemsOf(old.schedulingGates).length > 0 ? [...OPEN_FIELDS, ...PLACEMENT] : OPEN_FIELDS;
  const fixedPart = (it: JsonObject): JsonObject => ({
    ...it,
    ...Object.fromEntries(open.map((key) => [key, undefined])),
    ...Object.fromEntries(CONTAINER_LISTS.map((key) => [key, without("image", it[key])])),
  });
  const tolerationsOf = (it: JsonObject) => without("tolerationSeconds", it.tolerations);
  return (
    equalJson(fixedPart(old), fixedPart(spec)) &&
    isWithin(tolerationsOf(old), tolerationsOf(spec)) &&
    isWithin(itemsOf(spec.schedulingGates), itemsOf(old.schedulingGates)) &&
    Number(spec.activeDeadlineSeconds ?? Infinity) <= Number(old.activeDeadlineSeconds ?? Infinity)
  );
}

function guardPod(sent: JsonObject, old: JsonObject): Guard {
  return (object) => {
    const edited = specOf(object);
    // A replace of the whole pod may need the mutators' edits, to be what it was.
    if (mayBecome(old, edited) || !mayBecome(old, sent)) return;
    const spec = cloneJson(sent);
    for (const key of CONTAINER_LISTS)
      for (const container of itemsOf(spec[key]))
        container.image = (namesake(edited[key], container) ?? container).image;
    for (const key of OPEN_FIELDS) if (mayBecome(old, { ...spec, [key]: edited[key] })) spec[key] = edited[key];
    object.spec = spec;
  };
}

function guardDebuggers(old: JsonObject): Guard {
  return (object) => {
    const spec = specOf(object);
    if (!spec.ephemeralContainers) return;
    spec.ephemeralContainers = itemsOf(spec.ephemeralContainers).map((it) => {
      const existing = namesake(old.ephemeralContainers, it);
      return existing && !equalJson(existing, it) ? cloneJson(existing) : it;
    });
  };
}

function guardTemplate({ template }: JsonObject): Guard {
  const sent = cloneJson(template);
  return (object) => {
    if (!equalJson(specOf(object).template, sent)) specOf(object).template = cloneJson(sent);
  };
}

/** A Deployment's controller makes a new ReplicaSet until one has the Deployment's very template. */
const isOfDeployment = ({ metadata }: KubeObject) =>
  itemsOf(metadata?.ownerReferences).some(({ kind, controller }) => kind === "Deployment" && controller === true);

/** Call it before the first mutator. */
export function guardFor({ resource, subResource, operation, object, oldObject }: AdmissionRequest): Guard | undefined {
  const [sent, old] = [specOf(object), specOf(oldObject)];
  if (resource.resource === "replicasets" && resource.group === "apps")
    return object && !subResource && isOfDeployment(object) ? guardTemplate(sent) : undefined;
  if (operation !== "UPDATE") return undefined;
  if (resource.resource === "jobs" && resource.group === "batch")
    return equalJson(sent.template, old.template) ? guardTemplate(sent) : undefined;
  if (resource.resource !== "pods" || resource.group !== "") return undefined;
  if (subResource === "ephemeralcontainers") return guardDebuggers(old);
  return subResource ? undefined : guardPod(cloneJson(sent), old);
}
