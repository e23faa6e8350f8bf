import { deepStrictEqual, ok, throws } from "node:assert";
import fc from "fast-check";
import { RE2JS } from "re2js";
import { describe, expect, test } from "vitest";
import { BASE64, BIND, CelError, CompileError, MATH, REGEX, toJson } from "../../src/cel/index.ts";
import { deepFreeze } from "../../src/kube/json.ts";
import { evaluate, evaluator } from "../support/cel.ts";
import { DATA, expression, shown } from "../support/expressions.ts";

// `npm run fuzz` sets these for a long run on a new seed. A run here compiles code, so there are fewer.
const { FUZZ_RUNS = "10000", FUZZ_SEED = "6" } = process.env;
const run = { seed: Number(FUZZ_SEED), numRuns: Number(FUZZ_RUNS) / 5 };

const object = deepFreeze({ data: DATA });
const evaluateExtended = evaluator({ libraries: [BASE64, BIND, MATH, REGEX], mixedLiterals: true });

const TOKENS =
  String.raw`( ) [ ] { } . .? [? , : ? ' " ''' r' b' \ \u // - ! && == in null 0x 1e 1u dyn( has( cel.bind(x,
  math.least( .all(x, .map( x object variables __proto__ constructor`.split(/\s+/);
const insertion = fc.oneof(fc.constant(""), fc.constantFrom(...TOKENS), fc.string({ unit: "binary", maxLength: 2 }));
const edits = fc.array(fc.tuple(fc.nat(), fc.nat(3), insertion), { minLength: 1, maxLength: 3 });

function damage(text, changes) {
  for (const [place, length, inserted] of changes) {
    const at = place % (text.length + 1);
    text = text.slice(0, at) + inserted + text.slice(at + length);
  }
  return text;
}

const repeated = (atoms) =>
  fc.tuple(atoms, fc.constantFrom("", "", "", "*", "+", "?", "*?", "??", "{2}", "{0,2}", "{1,}"));
const sequence = (atoms) => fc.array(repeated(atoms), { maxLength: 4 }).map((parts) => parts.flat().join(""));
const atom = fc.constantFrom(...String.raw`a b k . \. \s \w \d ^ $ | [a-c] [^a] [\w.-] [^\d] 😀 \b \pL`.split(" "));
const pattern = fc
  .tuple(
    fc.constantFrom("", "", "(?i)"),
    sequence(
      fc.oneof(
        atom,
        atom,
        sequence(atom).map((inner) => `(${inner})`),
      ),
    ),
  )
  .map((parts) => parts.join(""));
const subject = fc.string({ unit: fc.constantFrom(...Array.from("aabAk1 .-\n\r\v\u00a0\u212aé😀")), maxLength: 8 });

describe("the CEL compiler", { timeout: 3_600_000 }, () => {
  test("gives a value, an error or a place in the text for a damaged expression, and never throws", () => {
    let compiled = 0;
    const holds = (whole, changes) => {
      const text = damage(whole, changes);
      const result = evaluateExtended(text, object);
      if (result instanceof CompileError) return ok(result.offset >= 0 && result.offset <= text.length, text);
      ok(result !== undefined, text);
      if (!(result instanceof CelError)) toJson(result);
      compiled++;
    };
    fc.assert(fc.property(expression, edits, holds), run);
    expect(compiled).toBeGreaterThan(run.numRuns / 100);
  });

  test("gives the same result for constants as for values that it learns only when it runs", () => {
    const answer = (result) => (result instanceof CelError ? "error" : result);
    const agrees = (text) => {
      const direct = evaluate(shown(text), object);
      // A constant empty list makes `in` false even for an error.
      if (direct instanceof CompileError || text.includes(" in []")) return;
      const hidden = text.replace(/(?<![\w'\\])"(?:[^"\\]|\\.)*"/g, "[$&][0]");
      deepStrictEqual(answer(evaluate(shown(hidden), object)), answer(direct), text);
    };
    fc.assert(fc.property(expression, agrees), run);
  });

  test("keeps any text as text, in a string and as a key", () => {
    const text = fc.array(fc.oneof(insertion, fc.constantFrom("`", "${", "*/", "\n", "\u2028", '";throw 1;"')));
    const holds = (parts) => {
      const key = parts.join("");
      const literal = JSON.stringify(key);
      const result = evaluate(`${literal} + object[${literal}] + {${literal}: 'w'}[${literal}]`, { [key]: "v" });
      deepStrictEqual(result, `${key}vw`);
    };
    fc.assert(fc.property(text, holds), run);
  });

  test("finds with V8's patterns what RE2 finds", () => {
    const agrees = (source, text) => {
      const matches = evaluate("object.text.matches(object.source)", { source, text });
      if (matches instanceof CelError) return throws(() => RE2JS.compile(source));
      deepStrictEqual(matches, RE2JS.compile(source).test(text));
      // A flag that changes nothing, and that V8 is never given.
      const [own, byRe2] = [source, `(?-s)${source}`].map((each) =>
        evaluate("object.text.findAll(object.each)", { each, text }),
      );
      deepStrictEqual(own, byRe2);
    };
    fc.assert(fc.property(pattern, subject, agrees), run);
  });
});
