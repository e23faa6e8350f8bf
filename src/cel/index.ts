// The Common Expression Language as kube-apiserver has it, compiled to JavaScript. docs/cel.md describes it.
//
//   const base = new Environment({ variables: { object: DYN, params: DYN } });   // once: it holds the cache
//   const scope = base.withLazy("pods", base.compile("object.spec.containers")); // declares variables.pods
//   const program = scope.compile("size(variables.pods) < params.most", [BOOL]); // or throws a CompileError
//   const request = new Activation({ object });                                  // one for each request
//   const result = program.evaluate(request.with({ params }), new Budget(10_000_000));
//   if (result instanceof CelError) …
export { Activation, type Bindings, Pending } from "./activation.ts";
export { Budget, EXPRESSION_COST_LIMIT, scanCost, spend } from "./budget.ts";
export { Environment, type EnvironmentOptions } from "./environment.ts";
export { BASE64 } from "./extensions/base64.ts";
export { BIND } from "./extensions/bind.ts";
export { MATH } from "./extensions/math.ts";
export { REGEX } from "./extensions/regex.ts";
export {
  type AccessDecision,
  type AccessQuestion,
  AUTHORIZER,
  authorizerOf,
  RESOURCE_CHECK,
  resourceCheckOf,
} from "./library/authorizer.ts";
export { JSON_PATCH, MUTATION, OBJECT } from "./library/mutation.ts";
export { fn, type Library, method, type Overload } from "./overload.ts";
export type { Program } from "./program.ts";
export { pathsRead, walkProgram } from "./reads.ts";
export { CompileError } from "./syntax/compile-error.ts";
export { childrenOf, type Node, walk } from "./syntax/tree.ts";
export {
  BOOL,
  BYTES,
  DOUBLE,
  DURATION,
  DYN,
  INT,
  listOf,
  mapOf,
  NULL,
  opaqueType,
  optionalOf,
  STRING,
  structType,
  TIMESTAMP,
  type Type,
  typeText,
  UINT,
} from "./types.ts";
export { plainJson, toJson } from "./values/json.ts";
export { entriesOf, isMap } from "./values/maps.ts";
export { Boxed, CelError, double, structOf, typeOf, type Value } from "./values/value.ts";
