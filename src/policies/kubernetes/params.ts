// Finds a binding's parameters: in the snapshot, or else in the API server, since a miss decides the verdict.
import { knownKind } from "../../kube/known-kinds.ts";
import { groupOf, qualifiedName, type ServedKind, type StoredObject } from "../../kube/objects.ts";
import { matchesSelector } from "../../kube/selectors.ts";
import { pluralOf, servedKinds } from "../../kube/state-kinds.ts";
import type { Context } from "../../sdk/context.ts";
import type { LiveView, Reads, View } from "../../sdk/reads.ts";
import type { Review } from "../common/review.ts";
import type { ParamRef, PolicySpec } from "./specs.ts";

type ParamKind = NonNullable<PolicySpec["paramKind"]>;
type Naming = Pick<ServedKind, "resource" | "namespaced">;

/** A text is a fault in how the binding is set up. */
export type Found = readonly (StoredObject | null)[] | string;

const REDISCOVER_MS = 30_000;

export class Params {
  readonly reads: Reads;
  readonly #resource: string;
  readonly #isWatched: boolean;
  readonly #key: string;
  #naming: Naming | undefined;
  #namingExpiresMs = Infinity;

  /** `definition` is that of the kind, where it is among the policies. */
  constructor(
    private readonly kind: ParamKind,
    private readonly ref: ParamRef,
    fields: readonly string[] | undefined,
    definition: StoredObject | undefined,
  ) {
    this.#naming = (definition && servedKinds([definition])[0]) ?? knownKind(groupOf(kind.apiVersion), kind.kind);
    const resource = (this.#resource = this.#naming?.resource ?? pluralOf(kind.kind));
    // The snapshot never holds a Secret's data.
    this.#isWatched = kind.apiVersion !== "v1" || kind.kind !== "Secret";
    this.#key = `params ${JSON.stringify([kind, ref])}`;
    const kept = fields && (ref.selector ? [...fields, "metadata.labels"] : fields);
    this.reads = {
      params: this.#isWatched
        ? { ...kind, resource, fields: kept }
        : { ...kind, resource, watch: false, verbs: [ref.name ? "get" : "list"] },
      // For a plural that is not the one guessed. It is granted no rights.
      ...(!this.#naming && { unguessed: { ...kind, resource: "*", watch: false, verbs: [] } }),
    };
  }

  /** May throw a `Pending`. */
  find({ request, context, answers }: Review): Found {
    const namespace = this.ref.namespace || request.namespace || "";
    const held = this.#isWatched ? this.#held(context, namespace) : [];
    const found = held.length > 0 ? held : answers.get(this.#key, () => this.#fetch(context, namespace));
    if (found.length > 0 || this.ref.parameterNotFoundAction === "Allow") return found;
    const { name } = this.ref;
    const where = this.#naming?.namespaced === false ? undefined : namespace;
    return name
      ? `its parameters are missing: there is no ${this.kind.kind} ${qualifiedName(name, where)}`
      : `its parameters are missing: its selector finds no ${this.kind.kind}${where ? ` in ${where}` : ""}`;
  }

  /** A kind has one scope, so whatever is found shows which. */
  #held(context: Context, namespace: string): readonly StoredObject[] {
    const fixed = context.derive(this.#heldForAll);
    const isSettled = fixed.length > 0 || !namespace || this.ref.namespace;
    return isSettled ? fixed : this.#heldIn(context.cluster.params as View, namespace);
  }

  /** What does not depend on the request's namespace. */
  readonly #heldForAll = ({ params }: Context["cluster"]) => this.#heldIn(params as View, this.ref.namespace ?? "");

  #heldIn(view: View, namespace: string): StoredObject[] {
    if (!this.ref.name) return this.#selected(view.list(namespace));
    const found = view.get(this.ref.name, namespace);
    return found ? [found] : [];
  }

  #selected(objects: StoredObject[]): StoredObject[] {
    return objects.filter(({ metadata }) => matchesSelector(this.ref.selector ?? {}, metadata.labels));
  }

  async #fetch(context: Context, home: string): Promise<Found> {
    const { kind, ref } = this;
    if (!this.#naming || performance.now() > this.#namingExpiresMs) {
      this.#naming = (await context.discover(groupOf(kind.apiVersion))).find((it) => it.kind === kind.kind);
      this.#namingExpiresMs = performance.now() + REDISCOVER_MS;
    }
    if (!this.#naming) return `its paramKind ${kind.kind} (${kind.apiVersion}) is no kind of the cluster`;
    const { resource, namespaced } = this.#naming;
    if (!namespaced && ref.namespace) return `its paramRef has a namespace, but a ${kind.kind} has none`;
    if (namespaced && !home)
      return `its paramRef needs a namespace, since a ${kind.kind} has one and this object has none`;
    const { params, unguessed } = context.cluster;
    const view = (resource === this.#resource ? params : unguessed?.of({ ...kind, resource })) as LiveView;
    if (view !== params) context.report(`its parameters are read live: add the CRD of ${kind.kind} to \`policies\``);
    const namespace = namespaced ? home : undefined;
    if (!ref.name) return this.#selected(await view.fetchList({ namespace, labels: ref.selector?.matchLabels }));
    const found = await view.fetch(ref.name, namespace);
    return found ? [found] : [];
  }
}
