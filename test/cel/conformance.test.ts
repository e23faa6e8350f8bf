import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import * as cel from "../../src/cel/index.ts";
import { TYPE, typeParameter } from "../../src/cel/types.ts";
import { mapFrom } from "../../src/cel/values/maps.ts";
import { double, doubleIn, int } from "../../src/cel/values/value.ts";
import { ALL_CASES, CASES_WITHOUT_MESSAGES, isBeyondPolicies, OVERRULED } from "../support/cel-cases.ts";

const { Activation, Boxed, CelError, CompileError, DYN, Environment } = cel;
const { BOOL, BYTES, DOUBLE, INT, STRING, UINT } = cel;
const PRIMITIVES = { BOOL, BYTES, DOUBLE, INT64: INT, STRING, UINT64: UINT };

function typeFrom({ primitive, typeParam, listType, mapType, abstractType }) {
  if (typeParam) return typeParameter(typeParam);
  if (listType) return cel.listOf(typeFrom(listType.elemType));
  if (mapType) return cel.mapOf(typeFrom(mapType.keyType), typeFrom(mapType.valueType));
  if (abstractType)
    return { ...cel.opaqueType(abstractType.name), parameters: abstractType.parameterTypes.map(typeFrom) };
  return PRIMITIVES[primitive] ?? DYN;
}

function valueOf(wire) {
  const [[kind, held]] = Object.entries(wire);
  if (kind === "int64Value") return int(BigInt(held));
  if (kind === "uint64Value") return new Boxed(cel.UINT, BigInt(held));
  if (kind === "doubleValue") return double(Number(held));
  if (kind === "bytesValue") return new Boxed(cel.BYTES, Buffer.from(held, "base64"));
  if (kind === "typeValue") return new Boxed(TYPE, { name: held });
  if (kind === "listValue") return (held.values ?? []).map(valueOf);
  if (kind === "mapValue") return mapFrom((held.entries ?? []).map(({ key, value }) => [valueOf(key), valueOf(value)]));
  return kind === "nullValue" ? null : held;
}

/** The same for values of one type and content, and for no others. */
function textOf(value) {
  if (value instanceof CelError) return "error";
  if (Array.isArray(value)) return `[${value.map(textOf).join()}]`;
  if (cel.isMap(value)) return `{${cel.entriesOf(value).map(textOf).sort().join()}}`;
  const held = doubleIn(value) ?? (value instanceof Boxed ? value.celValue : value);
  const content = Buffer.isBuffer(held) ? held.toString("hex") : (held?.name ?? held);
  return `${cel.typeOf(value).name} ${Object.is(content, -0) ? "-0" : content}`;
}

const fails = () => new CelError("unknown");

function compile(text, { typeEnv = [], bindings = {} }, unknown = { variables: [], overloads: [] }) {
  const variables = Object.fromEntries([
    ...[...Object.keys(bindings), ...unknown.variables].map((name) => [name, DYN]),
    ...typeEnv.filter(({ ident }) => ident).map(({ name, ident }) => [name, typeFrom(ident.type)]),
  ]);
  const declared = typeEnv.flatMap(({ name, function: { overloads = [] } = {} }) =>
    overloads.map(({ params, resultType }) => cel.fn(name, params.map(typeFrom), typeFrom(resultType), fails)),
  );
  const libraries = [cel.BASE64, cel.BIND, cel.MATH, { overloads: [...declared, ...unknown.overloads] }];
  try {
    return new Environment({ variables, libraries, mixedLiterals: true }).compile(text);
  } catch (error) {
    if (error instanceof CompileError) return error;
    throw error;
  }
}

/** Sluice always checks types. For a case that is to run unchecked, they are hidden, and unknown names fail when run. */
function compileUnchecked(given) {
  const text = given.expr.replace(/'[^']*'|\b\d[\d.]*u?/g, "dyn($&)");
  const name = /(\w+)\(/.exec(given.expr)?.[1] ?? "none";
  const overloads = [cel.fn(name, [DYN], DYN, fails), cel.method(name, [DYN], DYN, fails)];
  return compile(text, given, { variables: ["a", "x"], overloads });
}

function outcomeOf(given) {
  let program = compile(given.expr, given);
  if (given.disableCheck && program instanceof CompileError) program = compileUnchecked(given);
  if (program instanceof CompileError) return "error";
  if (given.checkOnly) return cel.typeText(program.type);
  const values = Object.entries(given.bindings ?? {}).map(([name, { value }]) => [name, valueOf(value)]);
  return textOf(program.evaluate(new Activation(Object.fromEntries(values))));
}

function expectedOf({ checkOnly, evalError, typedResult, value = typedResult?.result ?? { boolValue: true } }) {
  if (checkOnly) return cel.typeText(typeFrom(typedResult.deducedType));
  return evalError ? "error" : textOf(valueOf(value));
}

const cases = CASES_WITHOUT_MESSAGES.filter((given) => !isBeyondPolicies(given));

test("the language's conformance cases pass, but for those that the API server overrules", () => {
  const failing = cases.filter((given) => outcomeOf(given) !== expectedOf(given));
  expect(failing.map(({ path }) => path)).toEqual(OVERRULED);
});

test("the docs give the counts", () => {
  const page = readFileSync(new URL("../../docs/cel.md", import.meta.url), "utf8");
  const rows = Array.from(page.matchAll(/^\| +([\d,]+) \|/gm), ([, count]) => Number(count.replace(",", "")));
  expect(rows).toEqual([
    cases.length - OVERRULED.length,
    OVERRULED.length,
    ALL_CASES.length - CASES_WITHOUT_MESSAGES.length,
    CASES_WITHOUT_MESSAGES.length - cases.length,
  ]);
});
