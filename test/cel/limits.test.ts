import { describe, expect, test } from "vitest";
import { BASE64, BIND, Budget, CompileError, MATH, REGEX, toJson } from "../../src/cel/index.ts";
import { evaluator, isOverrun } from "../support/cel.ts";

const evaluate = evaluator({ libraries: [BASE64, BIND, MATH, REGEX] });

const numbers = Array.from({ length: 20_000 }, (_, at) => at);
const object = {
  numbers,
  nested: [numbers],
  map: Object.fromEntries(numbers.map((at) => [`key${at}`, at])),
  text: "a".repeat(1_000_000),
  wide: "😀".repeat(100_000),
  noise: numbers.map((at) => ((at * at * 7919) % 10_007).toString(2)).join(""),
};

/** Each level holds the one before it twice. */
const doubled = (seed, twice, end = "x") => `[dyn(${seed})]${`.map(x, dyn(${twice}))`.repeat(60)}.map(x, ${end})`;
const often = (text) => `object.numbers.all(i, object.numbers.all(j, dyn(${text}) != null))`;

describe("a costly expression is stopped", () => {
  test.each(
    Object.entries({
      "nested loops": often("i + j"),
      "an overrun beside ||": `${often("i")} || true`,
      "a loop that costs nothing": often("object.numbers.filter(k, false)"),
      "work on constants": often(Array(5000).fill("'a' in ['b']").join("||")),
      "a doubling text": doubled("'ab'", "x + x"),
      "a doubling list": doubled("[1]", "x + x"),
      "doubling bytes": doubled("b'ab'", "x + x"),
      "doubling base64": `[object.text]${".map(x, base64.encode(bytes(x)))".repeat(60)}`,
      "comparing a doubled tree": doubled("1", "[x, x]", "x == x"),
      "formatting a doubled tree": doubled("1", "[x, x]", "'%s'.format([x])"),
      "flattening a doubled tree": doubled("1", "[x, x]", "x.flatten(100)"),
      "a squaring replace": "object.text.replace('a', object.text)",
      "a squaring regex.replace": "regex.replace(object.text, 'a', object.text)",
      "a squaring join": "object.numbers.map(i, object.text).join()",
      "a vast range": "lists.range(1000000000000)",
      "comparing nested lists": often("object.nested == object.nested"),
      "searching an untyped list": often("-1 in object.numbers"),
      "the size of a map": often("size(object.map)"),
      "the size of a text": often("size(object.wide)"),
      "a character of a text": often("object.wide.charAt(0)"),
      "an untyped sort": often("object.numbers.sort()"),
      "the greatest of a list": often("math.greatest(object.numbers)"),
      "testing a URL": often("isURL(object.text)"),
      "new patterns": often("''.matches('\\\\pL' + string(j))"),
      "a pattern of many states": often("matches(object.noise, '1[01]{500}(2|3)+')"),
      "searches that each read to the end": "object.text.substring(0, 50000).findAll('a.*b|a')",
      "time zones": often("timestamp(j).getHours('Asia/Tokyo')"),
      "vast quantities": often("quantity('1e390').add(quantity('1e380'))"),
    }),
  )("%s", (_, text) => expect(evaluate(text, object)).toSatisfy(isOverrun));

  test("a doubled tree has no JSON form", () => {
    expect(toJson(evaluate(doubled("1", "[x, x]")))).toSatisfy(isOverrun);
  });

  test("by a budget that several share, which then allows nothing more", () => {
    const budget = new Budget(5);
    const results = ["object.a", "object.a", "object.a", "1"].map((text) => evaluate(text, { a: 1 }, budget));
    expect(results.map(isOverrun)).toEqual([false, false, true, true]);
  });
});

test.each(["^(a+)+b$", "^(a|a)*b$", "a*a*a*a*a*a*a*a*a*a*a*a*[^a]"])("the pattern %s does not backtrack", (source) => {
  expect(evaluate(`object.text.substring(0, 5000).matches('${source}')`, object)).toBe(false);
});

test("ordinary work on large values fits", () => {
  const texts = [
    "object.numbers.all(i, i < 20000)",
    "object.map.all(k, v, object.map[k] == v)",
    "object.map == object.map",
    "!object.text.matches('(?i)begin [a-z]+ private key')",
    "object.text.upperAscii().lowerAscii() == object.text",
    "size(object.noise.findAll('1+')) > 1000",
  ];
  for (const text of texts) expect(evaluate(text, object), text).toBe(true);
});

describe("size and nesting", () => {
  test.each([
    ["characters", `'${"a".repeat(99_999)}'`, /more than 100000 characters/],
    ["brackets", `${"(".repeat(40_000)}1${")".repeat(40_000)}`, /more than 250 levels/],
    ["lists", `${"[".repeat(251)}${"]".repeat(251)}`, /more than 250 levels/],
    ["operators", `1${"+1".repeat(40_000)}`, /more than 250 levels/],
    ["fields", `object${".a".repeat(40_000)}`, /more than 250 levels/],
    ["conditions", `${"true?1:".repeat(10_000)}1`, /more than 250 levels/],
    ["a doubling type", `[1]${".map(x, {x: x})".repeat(100)}`, /too deeply nested/],
    [
      "a doubling bound type",
      `cel.bind(x, 1, ${"cel.bind(x, {x: x}, ".repeat(60)}x == x${")".repeat(61)}`,
      /too deeply nested/,
    ],
    ["a long pattern", `''.matches('${"a".repeat(10_001)}')`, /at most 10000 characters/],
    ["a pattern's repeats", `''.matches('${"(ab){1000}".repeat(900)}')`, /at most 50000 parts/],
    [
      "many large patterns",
      numbers
        .slice(0, 900)
        .map((at) => `''.matches('${at}(abcdefgh){1000}')`)
        .join("||"),
      /too large/,
    ],
  ])("too much is refused: %s", (_, text, message) => {
    expect(evaluate(text)).toMatchObject({ name: CompileError.name, message: expect.stringMatching(message) });
  });

  test.each([
    ["deep macros", `${"[1].all(x, ".repeat(240)}true${")".repeat(240)}`],
    ["deep lists", `${"[".repeat(240)}object.a${"]".repeat(240)} != []`],
    ["many terms", Array(6600).fill("object.a == 1").join("&&")],
    ["many items", `size([${Array(11_000).fill("object.a").join()}]) > 0`],
  ])("the most that is allowed runs: %s", (_, text) => expect(evaluate(text, { a: 1 })).toBe(true));
});
