// PolicyExceptions. One that cannot be compiled or evaluated excepts nothing, and leaves its policies as they are.
import { Activation } from "../../cel/index.ts";
import { qualifiedName, type StoredObject } from "../../kube/objects.ts";
import type { Plugin } from "../../sdk/plugin.ts";
import { compileConditions, firstUnmet, type Condition } from "../common/conditions.ts";
import { PolicyFault } from "../common/errors.ts";
import { readSpec } from "../common/fields.ts";
import type { PolicySettings } from "../family.ts";
import type { Allowances, Bindings } from "./bindings.ts";
import { environmentFor, KyvernoExpressions } from "./environments.ts";
import type { Finding } from "./finding.ts";
import { refuseLacks } from "./needs.ts";
import { exceptionSpec, type ExceptionSpec } from "./specs.ts";

export interface Exception {
  readonly name: string;
  readonly spec: ExceptionSpec;
  readonly priority: number;
  readonly expiresMs: number;
  readonly expressions: KyvernoExpressions;
  readonly conditions: readonly Condition[];
}

function compile(document: StoredObject, isForNamespaced: boolean): Exception {
  const [spec, expressions] = [readSpec(exceptionSpec, [document], 0), new KyvernoExpressions()];
  const at = { document: 0, path: ["spec", "matchConditions"] };
  const { name, namespace, labels } = document.metadata;
  return {
    name: qualifiedName(name, namespace),
    spec,
    priority: Number(labels?.["polex.kyverno.io/priority"]) || 0,
    expiresMs: spec.expiresAt ? Date.parse(spec.expiresAt) : Infinity,
    expressions,
    conditions: compileConditions(expressions, environmentFor("validating", isForNamespaced), spec.matchConditions, at),
  };
}

/** Those that compile, with the highest priority first. */
export function soundExceptions(documents: readonly StoredObject[], isForNamespaced: boolean): Exception[] {
  const sound = documents.flatMap((document) => {
    try {
      return compile(document, isForNamespaced);
    } catch (error) {
      if (error instanceof PolicyFault) return [];
      throw error;
    }
  });
  return sound.sort((left, right) => right.priority - left.priority);
}

/** The finding if the request is excepted, or else what the exceptions that match it allow. */
export function applyExceptions(exceptions: readonly Exception[], bindings: Bindings): Finding | Allowances {
  const [activation, { nowMs, budget }] = [new Activation(bindings), bindings.host];
  const matching = exceptions.filter((it) => nowMs < it.expiresMs && !firstUnmet(it.conditions, activation, budget));
  if (matching.some(({ spec }) => spec.images.length + spec.allowedValues.length === 0)) {
    const names = matching.map(({ name }) => name);
    const result = matching[0]?.spec.reportResult ?? "skip";
    return { result, message: `it is excepted by ${names.join(", ")}`, exceptions: names };
  }
  return {
    allowedImages: matching.flatMap(({ spec }) => spec.images),
    allowedValues: matching.flatMap(({ spec }) => spec.allowedValues),
  };
}

/** Compiles it as each of its policies would. Throws a `PolicyFault`. */
export function checkException(documents: readonly StoredObject[]) {
  const { policyRefs } = readSpec(exceptionSpec, documents, 0);
  const scopes = new Set(policyRefs.map(({ kind }) => kind.startsWith("Namespaced")));
  return Array.from(scopes, (isForNamespaced) => ({
    ...compile(documents[0] as StoredObject, isForNamespaced),
    isForNamespaced,
  }));
}

/** It has no rules: making it checks the exception. */
export default function exception(documents: readonly StoredObject[], { httpHosts }: PolicySettings): Plugin {
  for (const { expressions, isForNamespaced } of checkException(documents))
    refuseLacks(expressions, { home: isForNamespaced ? "" : undefined, httpHosts, kinds: [] });
  return { rules: [] };
}
