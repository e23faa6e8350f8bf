// The variables of Kyverno's expressions. Those that cost something are made when first read.
import { CelError } from "../../cel/index.ts";
import type { KubeObject, StoredObject } from "../../kube/objects.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import { Review } from "../common/review.ts";
import type { Host } from "./host.ts";

export interface Allowances {
  readonly allowedImages: readonly string[];
  readonly allowedValues: readonly string[];
}

export const NO_ALLOWANCES: Allowances = { allowedImages: [], allowedValues: [] };

/** The bindings that differ between the policies of one review. */
export const OWN_BINDINGS = ["host", "exceptions", "namespaceObject"];

/** One that does not exist has only its name, as when it is made in the same `kubectl apply`. May throw a `Pending`. */
export function namespaceOf(host: Host, name: string): Pick<StoredObject, "metadata"> | CelError {
  const view = host.surroundings.cluster.namespaces;
  const found = view?.get(name) ?? host.ask(`namespace ${name}`, async () => view?.fetch(name));
  if (found instanceof CelError) return found;
  const { metadata, ...rest }: StoredObject = found ?? { metadata: { name } };
  return { ...rest, metadata: { ...metadata, labels: { ...metadata.labels, "kubernetes.io/metadata.name": name } } };
}

export class Bindings {
  [name: string]: unknown;
  exceptions = NO_ALLOWANCES;
  #request: object | undefined;
  #namespace: object | null | undefined;

  /** `object` is the request's, unless it is a target or has been changed. */
  constructor(
    readonly host: Host,
    readonly asked: AdmissionRequest,
    public object: KubeObject | null = asked.object ?? null,
    readonly oldObject: KubeObject | null = asked.oldObject ?? null,
    private readonly namespace = asked.namespace,
  ) {}

  get request(): object {
    const [object, oldObject] = [this.asked.object ?? null, this.asked.oldObject ?? null];
    return (this.#request ??= { ...new Review(this.asked).requestValue, object, oldObject });
  }

  get namespaceObject(): object | null {
    const { host, namespace } = this;
    if (!namespace) return null;
    const { namespaceObject } = host.surroundings;
    return (this.#namespace ??= namespaceObject ? namespaceObject(namespace) : namespaceOf(host, namespace));
  }
}
