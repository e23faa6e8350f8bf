// What Kyverno's expressions may name.
import {
  BASE64,
  BIND,
  DYN,
  Environment,
  listOf,
  MATH,
  MUTATION,
  REGEX,
  STRING,
  structType,
  type Library,
  type Program,
  type Type,
} from "../../cel/index.ts";
import type { Spot } from "../common/errors.ts";
import { Expressions } from "../common/expressions.ts";
import { NAMESPACE, REQUEST } from "../common/types.ts";
import { CERTIFICATES } from "./libraries/certificates.ts";
import { ENCODINGS } from "./libraries/encodings.ts";
import { generatorLibrary } from "./libraries/generator.ts";
import { HELPERS } from "./libraries/helpers.ts";
import { IMAGES } from "./libraries/images.ts";
import { OUTSIDE } from "./libraries/outside.ts";
import { resourceLibrary } from "./libraries/resources.ts";

export type Use = "validating" | "mutating" | "generating";

const variables = {
  object: DYN,
  oldObject: DYN,
  request: structType(REQUEST.name, { ...REQUEST.fields, object: DYN, oldObject: DYN }),
  namespaceObject: NAMESPACE,
  exceptions: structType("kyverno.Exceptions", { allowedImages: listOf(STRING), allowedValues: listOf(STRING) }),
};

const COMMON = [BASE64, BIND, MATH, REGEX, CERTIFICATES, ENCODINGS, HELPERS, IMAGES, OUTSIDE];

const made = new Map<string, Environment>();

export function environmentFor(use: Use, isNamespaced: boolean): Environment {
  const key = `${use} ${isNamespaced}`;
  let environment = made.get(key);
  if (environment) return environment;
  const libraries: Library[] = [...COMMON, resourceLibrary(isNamespaced)];
  if (use === "mutating") libraries.push(MUTATION);
  if (use === "generating") libraries.push(generatorLibrary(isNamespaced));
  made.set(key, (environment = new Environment({ variables, libraries, mixedLiterals: true })));
  return environment;
}

/** Kyverno's versions differ in which results are `dyn`, so such a result is checked when it is there. */
export class KyvernoExpressions extends Expressions {
  readonly placed: { readonly program: Program; readonly at: Spot }[] = [];

  override compile(environment: Environment, text: string, at: Spot, expected?: readonly Type[]): Program {
    const types = expected && [...expected, DYN];
    let program = super.compile(environment, text, at, types);
    // Equal texts are one program, but two variables that are each `random()` must differ.
    if (program.volatile) program = super.compile(environment, `${text}\n// ${this.placed.length}`, at, types);
    this.placed.push({ program, at });
    return program;
  }
}
