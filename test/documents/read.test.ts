import fc from "fast-check";
import { expect, test } from "vitest";
import { MAX_YAML_BYTES, parseDocuments, readDocuments } from "../../src/documents/read.ts";
import { folder } from "../cluster/fixtures.ts";
import { loadConfig } from "../../src/plan/config/load.ts";

const values = (text, file = "f.yaml") => parseDocuments(text, file).documents.map(({ value }) => value);

test("reads scalars and merges as kubectl does", () => {
  expect(values("- [yes, Off, 0644, 08, -0x1F, 1_000, 1e3, ~, 9007199254740993]")).toEqual([
    [[true, false, 420, 8, -31, 1000, 1000, null, 9007199254740993n]],
  ]);
  expect(values("- [12:30, e5, ., 2020-01-01, 'yes', !!str 1]")).toEqual([
    [["12:30", "e5", ".", "2020-01-01", "yes", "1"]],
  ]);
  expect(values("a: &a {x: 1, z: 1}\nb: {<<: *a, z: 2}")).toEqual([{ a: { x: 1, z: 1 }, b: { x: 1, z: 2 } }]);
  expect(Object.keys(values("__proto__: {a: 1}\nconstructor: 2")[0] as object)).toEqual(["__proto__", "constructor"]);
});

test("a byte-order mark, CRLF, comments and empty documents change nothing", () => {
  expect(values("\uFEFFa: 1\r\n--- # next\r\n\uFEFFb: 2\r\n")).toEqual([{ a: 1 }, { b: 2 }]);
  expect(values("\uFEFF# a\r\n---\r\n---\r\na: |\r\n  b\r\n  c\r\n---\r\n")).toEqual([{ a: "b\nc\n" }]);
});

test("reads any JSON, also several values in a row", () => {
  const property = fc.property(fc.array(fc.jsonValue()), (value) => {
    const text = JSON.stringify(value, (_, it) => (typeof it === "number" ? it % 1e9 : it), "\t");
    expect(values(text + text, "f.json")).toEqual([JSON.parse(text), JSON.parse(text)]);
  });
  fc.assert(property, { seed: 1 });
});

test.each(["#\na:\n  - 1\n  - b: 2", '{\n"a": [\n1,\n{"b": 2}]}'])("finds a field's line in %j", (text) => {
  const { lineOf } = parseDocuments(text, "f").documents[0];
  expect([lineOf(["a"]), lineOf(["a", 0]), lineOf(["a", 1, "b"]), lineOf(["a", "none"])]).toEqual([2, 3, 4, 2]);
});

test.each([
  ['s:\n  a: [\n  "x",\n  y z\n  ]\n  b: 1', { s: { a: ["x", "y z"], b: 1 } }],
  ["s:\n- a: {k:\nv, l: [\n\t1]}\n  b: 1", { s: [{ a: { k: "v", l: [1] }, b: 1 }] }],
  ["s:\n  a: \"x\n  y\"\n  b: 'x\n\ny'\n  c: |\n    z\n", { s: { a: "x y", b: "x\ny", c: "z\n" } }],
  [String.raw`"it\'s": ["\\'", '\', it\'s]`, { "it's": ["\\'", "\\", "it\\'s"] }],
  ['a: "x"# note\nb: [1]# note', { a: "x", b: [1] }],
  ["a: !!omap [x: 1]", { a: [{ x: 1 }] }],
])("reads %j, which only kubectl's YAML allows", (text, value) => {
  expect(values(text)).toEqual([value]);
});

test("an open quote or bracket ends with its document, and escapes move no later line", () => {
  const { documents, faults } = parseDocuments(`a: "x\n---\na: [1,\n---\na: "${"\\'".repeat(9)}"\nb: 1`, "f");
  expect([faults.length, documents[0].lineOf(["b"])]).toEqual([2, 6]);
});

test.each([
  ["f.yaml", "a: {x: 1}\na: {z: 2}", "f.yaml:2:1"],
  ["f.json", '{"a": {"x": 1},\n "a": {"z": 2}}', "f.json:2:2"],
])("in %s the last of a repeated key wins whole, but a strict reading refuses it", (file, text, place) => {
  const [{ value, lineOf }] = parseDocuments(text, file).documents;
  expect([value, lineOf(["a"])]).toEqual([{ a: { z: 2 } }, 2]);
  expect(parseDocuments(text, file, { strict: true }).faults[0].message).toBe(`${place}: the key "a" is given twice`);
});

test("Sluice's own config is read strictly", async () => {
  const dir = folder({ twice: "version: 1\nplugins: []\nplugins: []", latin: Buffer.from("version: 1 # é", "latin1") });
  await expect(loadConfig(`${dir}/twice`)).rejects.toThrow('twice:3:1: the key "plugins" is given twice');
  await expect(loadConfig(`${dir}/latin`)).rejects.toThrow("latin: not UTF-8");
});

const bomb = Array.from({ length: 30 }, (_, at) => `k${at + 1}: &k${at + 1} [*k${at}, *k${at}]`).join("\n");

test.each([
  ["f.yaml", "a: [1,\nb: 2", "not valid YAML"],
  ["f.yaml", 'a: "b\\q"', "f.yaml:1:6: not valid YAML"],
  ["f.json", '{\n// note\n"a": 1}', "f.json:2:1: not valid JSON"],
  ["f.json", '{"a": [1', "the file ends"],
  ["f.yaml", "a:\n\tb: 1", "f.yaml:2:1: not valid YAML"],
  ["f.yaml", "a: {{ .Values.a }}", "template"],
  ["f.yaml", "a: &a [*a]", "no finished anchor"],
  ["f.yaml", "```yaml\na: 1\n```", "Markdown fence"],
  ["f.yaml", "a:\u00a01\nb: 2", "no-break space"],
  ["f.yaml", "a: .inf", "not a number"],
  ["bomb.yaml", `k0: &k0 x\n${bomb}`, "aliases expand"],
  ["deep.json", "[".repeat(100_000), "nested more than 256"],
  ["deep.yaml", `a: ${"[".repeat(300)}${"]".repeat(300)}`, "nested more than 256"],
  ["large.yaml", "a".repeat(MAX_YAML_BYTES + 1), "at most 16 MiB"],
])("refuses %s (%#)", (file, text, message) => {
  expect(parseDocuments(text, file)).toMatchObject({
    documents: [],
    faults: [{ message: expect.stringContaining(message) }],
  });
});

test("a bad document leaves the others, and its text stays out of the fault", () => {
  const { documents, faults } = parseDocuments("a: 1\n---\ntoken: s3cret: s3cret\n---\nb: 2", "f");
  expect(documents.map(({ value }) => value)).toEqual([{ a: 1 }, { b: 2 }]);
  expect(faults[0].message).toMatch(/^f:3:(?!.*s3cret)/);
});

test("reads UTF-16 in either byte order, and a stray byte as kubectl does", async () => {
  const wide = () => Buffer.from("\uFEFFa: é🍰\r\n", "utf16le");
  const dir = folder({ little: wide(), big: wide().swap16(), latin: Buffer.from("a: é # é", "latin1") });
  const read = async (name) => (await readDocuments(`${dir}/${name}`))[0].value;
  expect(await Promise.all(["little", "big", "latin"].map(read))).toEqual([
    { a: "é🍰" },
    { a: "é🍰" },
    { a: "\uFFFD" },
  ]);
});

test("names a file that is missing", async () => {
  const dir = folder({});
  await expect(readDocuments(`${dir}/none`)).rejects.toThrow("none: cannot be read: no such file");
});
