import { expect, test } from "vitest";
import { CelError, CompileError, MUTATION, toJson } from "../../src/cel/index.ts";
import { evaluate, evaluator } from "../support/cel.ts";

const INHERITED = ["__proto__", "constructor", "toString", "length", "map", "celType", "celValue", "message", "0"];
const HOLDERS = [
  "object",
  "object.list",
  "object.text",
  "object.number",
  "dyn(1u)",
  "dyn(quantity('1'))",
  "dyn({1: 2})",
];
const object = { list: [], text: "abc", number: 1 };

test.each(INHERITED)("no value has JavaScript's property %s", (name) => {
  for (const holder of HOLDERS) {
    const spellings = [`${holder}['${name}']`, `${holder}['' + '${name}']`, `${holder}[?'${name}'].value()`];
    if (name !== "0") spellings.push(`${holder}.${name}`, `${holder}.?${name}.value()`, `${holder}.absent.${name}`);
    for (const text of spellings) expect(evaluate(text, object), text).toBeInstanceOf(CelError);
  }
  expect(evaluate(`'${name}' in object`, object)).toBe(false);
});

test.each(INHERITED)("%s is a key like any other", (name) => {
  const given = JSON.parse(`{"${name}": 1}`);
  expect(evaluate(`object['${name}'] + object.transformMap(k, v, v)['${name}']`, given)).toBe(2);
  expect(evaluate(`url('/?${name}=a').getQuery()['${name}']`)).toEqual(["a"]);
});

test("a literal cannot set a prototype", () => {
  const evaluateMutation = evaluator({ libraries: [MUTATION] });
  for (const text of ["{'__proto__': {'admin': true}}", "Object{__proto__: {'admin': true}}"]) {
    const json = toJson(evaluateMutation(text));
    expect(Object.getPrototypeOf(json)).toBe(Object.prototype);
    expect(JSON.stringify(json)).toBe('{"__proto__":{"admin":true}}');
  }
});

test.each(["globalThis", "process", "constructor", "__proto__", "k0", "b", "c", "eval('1')", "''.constructor('1')"])(
  "%s is undeclared",
  (text) =>
    expect(evaluate(text)).toMatchObject({ name: CompileError.name, message: expect.stringMatching(/undeclared/) }),
);

test.each(["c", "b", "k0", "v0", "this", "arguments"])(
  "a macro's variable %s is apart from the code's own names",
  (name) => {
    expect(evaluate(`[1, 2].map(${name}, ${name} + object.number)`, object)).toEqual([2, 3]);
  },
);

test.each([
  "object[object.secret]",
  "int(object.secret)",
  "quantity(object.secret)",
  "url(object.secret)",
  "ip(object.secret)",
  "semver(object.secret)",
  "timestamp(object.secret)",
  "timestamp(0).getHours(object.secret)",
  "''.matches(object.secret)",
  "object.secret.format([])",
  "object.secret + 1",
])("the error of %s does not quote the value", (text) => {
  const result = evaluate(text, { secret: "(hunter2%q" });
  expect(result).toBeInstanceOf(CelError);
  expect(result.message).not.toContain("hunter2");
});
