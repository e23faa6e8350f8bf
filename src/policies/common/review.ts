// One review as expressions see it. Each variable is made when it is first read.
import { Activation, authorizerOf, resourceCheckOf, type AccessQuestion, type Value } from "../../cel/index.ts";
import type { StoredObject } from "../../kube/objects.ts";
import type { Context } from "../../sdk/context.ts";
import type { Read } from "../../sdk/reads.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import { isNamespaced } from "../../sdk/rule-matching.ts";
import { decide } from "./access.ts";
import { NAMESPACE, REQUEST } from "./types.ts";
import { Answers } from "./waiting.ts";

const REQUEST_FIELDS = Object.keys(REQUEST.fields ?? {}) as (keyof AdmissionRequest)[];
const NAMESPACE_METADATA = Object.keys(NAMESPACE.fields?.metadata?.fields ?? {}).map((it) =>
  it === "UID" ? "uid" : it,
);

/** A policy that reads `namespaceObject` has this among its reads, as `namespaces`. */
export const namespaceObjects: Read = {
  apiVersion: "v1",
  kind: "Namespace",
  resource: "namespaces",
  fields: [...NAMESPACE_METADATA.map((field) => `metadata.${field}`), "spec", "status"],
};

/** An empty field is absent. */
function requestValue(request: AdmissionRequest): Record<string, unknown> {
  const value: Record<string, unknown> = { dryRun: false, options: null };
  for (const field of REQUEST_FIELDS) if (request[field]) value[field] = request[field];
  value.requestKind ??= request.kind;
  value.requestResource ??= request.resource;
  return value;
}

export class Review {
  readonly answers = new Answers();
  /** That of the policy whose turn it is. */
  context!: Context;
  #request: Record<string, unknown> | undefined;
  #namespace: object | undefined;

  constructor(readonly request: AdmissionRequest) {}

  get requestValue(): Record<string, unknown> {
    return (this.#request ??= requestValue(this.request));
  }

  get namespaceObject(): object | null {
    return isNamespaced(this.request) ? (this.#namespace ??= this.#findNamespace(this.request.namespace ?? "")) : null;
  }

  decide = (question: AccessQuestion) => decide(question, this.context, this.answers);

  /** One that does not exist has only its name, as when it is made in the same `kubectl apply`. */
  #findNamespace(name: string): object {
    const view = this.context.cluster.namespaces;
    const found = view?.get(name) ?? this.answers.get("namespace", async () => view?.fetch(name));
    const { metadata, spec = {}, status = {} }: StoredObject = found ?? { metadata: { name } };
    return {
      metadata: { ...metadata, labels: { ...metadata.labels, "kubernetes.io/metadata.name": name } },
      spec,
      status,
    };
  }
}

export class Variables {
  [name: string]: unknown;
  readonly object: unknown;
  readonly oldObject: unknown;

  /** Match conditions see no namespace. */
  constructor(
    readonly review: Review,
    readonly params: unknown = null,
    readonly seesNamespace = true,
  ) {
    this.object = review.request.object ?? null;
    this.oldObject = review.request.oldObject ?? null;
  }

  get request(): unknown {
    return this.review.requestValue;
  }

  get namespaceObject(): unknown {
    return this.seesNamespace ? this.review.namespaceObject : null;
  }

  get authorizer(): Value {
    return authorizerOf(this.review.decide);
  }

  get "authorizer.requestResource"(): Value {
    const { resource, subResource: subresource, namespace, name } = this.review.request;
    const attributes = { group: resource.group, resource: resource.resource, subresource, namespace, name };
    return resourceCheckOf(this.review.decide, attributes);
  }
}

const [PARAMS, NAMESPACE_OBJECT] = [["params"], ["namespaceObject"]];

/** The results of expressions for the object as it is now, which all policies that hold this share. */
export class Results {
  readonly activation: Activation;
  #forConditions: Activation | undefined;
  #byParams: Map<unknown, Results> | undefined;

  constructor(
    readonly review: Review,
    private readonly params: unknown = null,
    parent?: Activation,
  ) {
    const variables = new Variables(review, params);
    this.activation = parent ? parent.fork(variables, PARAMS) : new Activation(variables);
  }

  get forConditions(): Activation {
    return (this.#forConditions ??= this.activation.fork(
      new Variables(this.review, this.params, false),
      NAMESPACE_OBJECT,
    ));
  }

  with(params: unknown): Results {
    if (params === null) return this;
    let results = (this.#byParams ??= new Map<unknown, Results>()).get(params);
    if (!results) this.#byParams.set(params, (results = new Results(this.review, params, this.activation)));
    return results;
  }
}

const resultsFor = (request: AdmissionRequest) => new Results(new Review(request));

/** Call it again after each wait. */
export function sharedResults(context: Context): Results {
  const results = context.once(resultsFor);
  results.review.context = context;
  return results;
}
