// A GeneratingPolicy or a NamespacedGeneratingPolicy: from a trigger to the objects that it asks for.
import { Activation, BOOL, CelError, walk, type Node, type Program } from "../../cel/index.ts";
import type { ServedKind, StoredObject } from "../../kube/objects.ts";
import type { Plugin } from "../../sdk/plugin.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import { readSpec } from "../common/fields.ts";
import type { PolicySettings } from "../family.ts";
import { Bindings } from "./bindings.ts";
import { erred, PASSED, type Finding } from "./finding.ts";
import type { Host, Surroundings } from "./host.ts";
import { kindNamed, kindsIn, type Kinds } from "./kinds-in.ts";
import { isCallOf } from "./needs.ts";
import { itemsOf } from "./objects.ts";
import { inSpec, Policy } from "./policy.ts";
import { isPathStep, servedKind } from "./resources.ts";
import { generatingSpec, type GeneratingSpec } from "./specs.ts";
import { compileTemplate, type Template } from "./template.ts";

export interface Made {
  /** In its namespace, and without what only an API server sets. */
  readonly object: StoredObject;
  readonly kind: ServedKind;
  /** The stored object of the same kind that it is a clone of. */
  readonly source?: { readonly name: string; readonly namespace?: string; readonly uid: string };
}

export interface Generated extends Finding {
  /** Absent unless the policy ran to its end. */
  readonly made?: readonly Made[];
}

const SET_BY_SERVER = new Set(
  "uid resourceVersion generation creationTimestamp deletionTimestamp deletionGracePeriodSeconds managedFields selfLink".split(
    " ",
  ),
);

function madeOf(given: StoredObject, wanted: string, host: Host): Made {
  const kind = servedKind(host, given.apiVersion ?? "", "kind", given.kind ?? "");
  if (kind instanceof CelError) throw new Error(kind.message);
  const namespace = kind.namespaced ? wanted || host.home : undefined;
  if (host.home !== undefined && namespace !== host.home)
    throw new Error(`a namespaced policy cannot make a ${kind.kind} outside its namespace`);
  if (kind.namespaced && !(typeof namespace === "string" && isPathStep(namespace)))
    throw new Error(`it gives a ${kind.kind} with no valid namespace`);
  const { name, namespace: from, uid } = given.metadata;
  // An owner in another namespace counts as gone, and its dependants are collected.
  const isKept = (key: string) => key !== "namespace" && (key !== "ownerReferences" || !from || from === namespace);
  const kept = Object.entries(given.metadata).filter(([key]) => isKept(key) && !SET_BY_SERVER.has(key));
  const object = { ...given, metadata: { ...Object.fromEntries(kept), name, ...(namespace && { namespace }) } };
  return { object, kind, ...(uid && { source: { name, namespace: from, uid } }) };
}

export class GeneratingPolicy extends Policy<GeneratingSpec> {
  readonly #steps: readonly (Program | Template)[];

  constructor(documents: readonly StoredObject[], settings: PolicySettings) {
    super(documents, settings, readSpec(generatingSpec, documents, 0), "generating", []);
    const { expressions, environment } = this;
    this.#steps = this.spec.generate.map(({ expression = "", template }, index) => {
      if (!template)
        return expressions.compile(environment, expression, inSpec("generate", index, "expression"), [BOOL]);
      const at = inSpec("generate", index, "template", "value");
      const compile = (text: string) => expressions.compile(environment, text, at);
      return compileTemplate(template.value, template.interpolate === "cel" ? compile : undefined, at);
    });
  }

  /** The kinds that it may make. */
  get madeKinds(): Kinds {
    const lists: Node[] = [];
    for (const { program } of this.expressions.placed)
      walk(program.tree, (node) => {
        if (isCallOf(node, /^generator\./)) lists.push(...node.args.slice(-1));
      });
    const types = this.#steps.flatMap((step) => ("types" in step ? step.types : []));
    const named = types.map((type) => kindNamed(...type, this.reach));
    return kindsIn(lists, this.reach, named);
  }

  async generate(trigger: AdmissionRequest, surroundings: Surroundings): Promise<Generated> {
    return this.evaluate(trigger, surroundings, (host): Generated => {
      const bindings = this.bind(new Bindings(host, trigger));
      if (!(bindings instanceof Bindings)) return bindings;
      const activation = new Activation(bindings);
      const unmet = this.unmet(activation, host);
      if (unmet) return unmet;
      for (const [index, step] of this.#steps.entries()) {
        const value = "types" in step ? fill(step, activation, host) : step.evaluate(activation, host.budget);
        if (value instanceof CelError) return erred(`generate[${index}] failed: ${value.message}`);
      }
      const made = host.applied.flatMap(({ namespace, object }) =>
        itemsOf(object).map((it) => madeOf(it, namespace, host)),
      );
      return this.annotated({ ...PASSED, made }, activation, host);
    });
  }
}

function fill(template: Template, activation: Activation, host: Host): void {
  for (const object of itemsOf(template.render(activation, host.budget)))
    host.applied.push({ namespace: object.metadata.namespace ?? "", object });
}

export default function generating(documents: readonly StoredObject[], settings: PolicySettings): Plugin {
  const policy = new GeneratingPolicy(documents, settings);
  const { rules: triggers, ...declared } = policy.declare({});
  const removes = policy.spec.evaluation?.synchronize?.enabled ?? false;
  return { ...declared, rules: [], acts: { triggers, makes: policy.madeKinds.kinds, removes } };
}
