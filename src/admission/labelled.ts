// The objects whose labels select or exempt a request, where the request does not bring them.
import { builtInKindOf } from "../kube/known-kinds.ts";
import type { KindRef, StoredObject } from "../kube/objects.ts";
import type { AdmissionRequest } from "../sdk/request.ts";
import { isAboutParent } from "./exemptions.ts";
import type { Policy } from "./policy.ts";
import type { Step } from "./routes.ts";
import { isNamespaced } from "./rules.ts";
import type { NamespaceLookup } from "./selecting.ts";

export interface Lookups {
  readonly namespace: NamespaceLookup;
  /** The snapshot may lack a namespace that the cluster has. */
  readonly isLive: boolean;
  readonly fetch: (kind: KindRef, name: string, namespace?: string) => Promise<StoredObject | undefined>;
}

const NAMESPACES: KindRef = { apiVersion: "v1", kind: "Namespace", resource: "namespaces" };

const selectsNamespaces = ({ namespaceSelector }: { namespaceSelector?: unknown }) => namespaceSelector !== undefined;

/** For one review. What cannot be fetched stays unknown, and its labels then select every policy and meet no exemption. */
export class Labelled {
  parent: StoredObject | undefined;
  #fetched: StoredObject | undefined;
  #hasAskedForNamespace = false;
  #hasAskedForParent = false;

  constructor(
    private readonly request: AdmissionRequest,
    private readonly lookups: Lookups,
  ) {}

  readonly namespace: NamespaceLookup = (name) => this.lookups.namespace(name) ?? this.#fetched;

  /** `undefined` once all that the step needs is at hand. */
  fetchFor({ owner: { exemptions }, selecting }: Step<Policy>): Promise<unknown> | undefined {
    const { request, lookups } = this;
    const { namespace = "", name = "" } = request;
    const mayLackNamespace = lookups.isLive && !this.#hasAskedForNamespace && isNamespaced(request);
    if (mayLackNamespace && (selecting?.some(selectsNamespaces) || exemptions.some(selectsNamespaces))) {
      this.#hasAskedForNamespace = true;
      if (!lookups.namespace(namespace)) return this.#fetch(NAMESPACES, namespace).then((it) => (this.#fetched = it));
    }
    if (this.#hasAskedForParent || !isAboutParent(request) || !exemptions.some((it) => it.objectSelector))
      return undefined;
    this.#hasAskedForParent = true;
    const { group, version, resource } = request.resource;
    const kind = {
      apiVersion: group ? `${group}/${version}` : version,
      kind: builtInKindOf(group, resource) ?? "",
      resource,
    };
    return this.#fetch(kind, name, namespace || undefined).then((it) => (this.parent = it));
  }

  #fetch(...what: Parameters<Lookups["fetch"]>): Promise<StoredObject | undefined> {
    return this.lookups.fetch(...what).catch(() => undefined);
  }
}
