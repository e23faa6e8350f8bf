// Keeps controllers' writes in the sandbox, and answers them as an API server would.
import { randomUUID } from "node:crypto";
import type { Change } from "../../cluster/api.ts";
import { ApiError } from "../../kube/api-error.ts";
import { cloneJson, equalJson } from "../../kube/json.ts";
import { qualifiedName, qualifiedResource, type KindRef, type StoredObject } from "../../kube/objects.ts";
import type { Sandbox } from "../sandbox.ts";
import { mergePatch, withoutReleased } from "./merge.ts";

export class Store {
  readonly #sandbox: Sandbox;
  /** By object and field manager. */
  readonly #applied = new Map<string, Map<string, StoredObject>>();
  #version = 0;
  #last: Promise<unknown> = Promise.resolve();

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
  }

  /** One at a time, so that of two writes against one version only the first succeeds. */
  write(kind: KindRef, change: Change): Promise<StoredObject | undefined> {
    const copy = cloneJson(change);
    const written = this.#last.then(() => this.#write(kind, copy)).then(cloneJson);
    this.#last = written.catch(() => undefined);
    return written;
  }

  async #write(kind: KindRef, change: Change): Promise<StoredObject | undefined> {
    const [resource = "", subresource] = kind.resource.split("/");
    // What an eviction or a scale does is up to the API server.
    if (subresource && subresource !== "status")
      return "object" in change ? (change.object as StoredObject) : undefined;
    if (change.verb === "create" && change.object.metadata.generateName)
      change.object.metadata.name ||= change.object.metadata.generateName + randomUUID().slice(0, 5);
    const { name = "", namespace } = change.verb === "delete" ? change : change.object.metadata;
    const title = `${qualifiedResource({ ...kind, resource })} ${qualifiedName(name, namespace)}`;
    if (!name) throw new ApiError(`a write to ${resource} needs metadata.name`, 400, "BadRequest");
    const held = await this.#sandbox.get(kind, name, namespace);
    if (!held) this.#applied.delete(title);

    if (change.verb === "delete") {
      const deletionTimestamp = held?.metadata.deletionTimestamp ?? new Date().toISOString();
      return held && this.#keep(held, { ...held, metadata: { ...held.metadata, deletionTimestamp } });
    }
    if (held && change.verb === "create") throw new ApiError(`${title} already exists`, 409, "AlreadyExists");
    const mayCreate = !subresource && (change.verb === "create" || change.verb === "apply");
    if (!held && !mayCreate) throw new ApiError(`${title} does not exist`, 404, "NotFound");
    const { resourceVersion } = change.object.metadata;
    if (held && resourceVersion && resourceVersion !== held.metadata.resourceVersion)
      throw new ApiError(`${title} has changed since it was read`, 409, "Conflict");

    const wanted = this.#wanted(title, subresource ?? "", change, held);
    if (!held) {
      const made = { uid: randomUUID(), creationTimestamp: new Date().toISOString() };
      return this.#keep(held, { ...wanted, metadata: { ...wanted.metadata, ...made } });
    }
    if (subresource) return this.#keep(held, { ...held, status: wanted.status });
    const { uid, creationTimestamp, deletionTimestamp } = held.metadata;
    const metadata = { ...wanted.metadata, uid, creationTimestamp, deletionTimestamp };
    return this.#keep(held, { ...wanted, metadata: { ...metadata, resourceVersion: held.metadata.resourceVersion } });
  }

  #wanted(title: string, part: string, change: Exclude<Change, { verb: "delete" }>, held?: StoredObject): StoredObject {
    if (change.verb === "patch") return mergePatch(held, change.object) as StoredObject;
    if (change.verb !== "apply") return change.object as StoredObject;
    const managers = this.#applied.get(title) ?? new Map<string, StoredObject>();
    const before = managers.get(`${change.fieldManager} ${part}`) ?? {};
    this.#applied.set(title, managers.set(`${change.fieldManager} ${part}`, change.object));
    return mergePatch(withoutReleased(held ?? {}, before, change.object), change.object) as StoredObject;
  }

  /** A write that changes nothing makes no new version, and so wakes nobody. */
  #keep(held: StoredObject | undefined, next: StoredObject): StoredObject {
    if (equalJson(held, next)) return next;
    const stored = { ...next, metadata: { ...next.metadata, resourceVersion: `written-${++this.#version}` } };
    if (stored.metadata.deletionTimestamp && !stored.metadata.finalizers?.length) this.#sandbox.hide(stored);
    else this.#sandbox.put(stored);
    return stored;
  }
}
