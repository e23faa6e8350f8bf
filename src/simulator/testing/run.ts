// `sluice test`: finds the files, runs their cases and reports.
import { basename, relative } from "node:path";
import * as z from "zod";
import { manifestFiles } from "../../documents/files.ts";
import { parseDocuments, readText, type SourceDocument } from "../../documents/read.ts";
import { InputError } from "../../base/errors.ts";
import { isObject } from "../../kube/json.ts";
import { Exit, print } from "../terminal.ts";
import { printable, printableJson } from "../text.ts";
import type { Mismatch } from "./compare.ts";
import type { LoadedCase } from "./suite.ts";

const TEST_FILE = /\.test\.(?:ya?ml|json)$/i;
const KYVERNO_FILE = /^kyverno-test\.ya?ml$/;

/** Kyverno's tests are kept in hidden folders. */
const isSearched = (name: string) => !/^(?:node_modules|\.git|\.\..*|\..*\.(?:ya?ml|json))$/i.test(name);

const isKyvernos = ({ file, value }: SourceDocument) =>
  KYVERNO_FILE.test(basename(file)) || (isObject(value) && String(value.apiVersion).startsWith("cli.kyverno.io/"));

export interface TestFlags {
  /** Leaves out the cases that pass. */
  readonly failures?: boolean;
}

async function testFiles(path: string): Promise<string[]> {
  const files = (await manifestFiles(path, isSearched)).filter((file) => {
    const isHidden = /(?:^|[\\/])\./.test(relative(path, file));
    return file === path || KYVERNO_FILE.test(basename(file)) || (TEST_FILE.test(file) && !isHidden);
  });
  if (files.length === 0)
    throw new InputError(`${path}: no cases here: their files are named *.test.yaml or kyverno-test.yaml`);
  return files;
}

const printLines = (lines: string[]) => print(lines.map((line) => `${printable(line)}\n`).join(""));

const shown = (value: unknown) => (value == null ? "nothing" : printableJson(value));

function describe(place: string, { path, expected, actual, contains, refusal }: Mismatch): string[] {
  return [
    `${place}: ${z.core.toDotPath([...path])}`,
    `  expected: ${contains ? "text containing " : ""}${shown(expected)}`,
    `  actual:   ${shown(actual)}`,
    ...(refusal ? [`  refused:  ${refusal}`] : []),
  ];
}

class Run {
  passed = 0;
  failed = 0;
  broken = 0;
  /** The file's name, until a line is printed below it. */
  #heading: string[] = [];

  constructor(private readonly options: TestFlags) {}

  /** Broken input costs only the file, document or case that holds it. */
  async attempt(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.#complain(error);
    }
  }

  async file(file: string): Promise<void> {
    const { documents, faults } = parseDocuments(await readText(file, { strict: true }), file, { strict: true });
    for (const fault of faults) this.#complain(fault);
    if (documents.length + faults.length === 0) throw new InputError(`${file}: no cases here: the file is empty`);
    this.#heading = [file];
    for (const document of documents) await this.attempt(() => this.#document(document));
  }

  /** Each format loads its own code, which for the other would be most of a short run. */
  async #document(document: SourceDocument): Promise<void> {
    if (isKyvernos(document)) {
      const { checkKyvernoTest } = await import("../kyverno-test/suite.ts");
      return printLines((await checkKyvernoTest(document)).flatMap(({ name, faults }) => this.#count(name, faults)));
    }
    const { loadSuite } = await import("./suite.ts");
    for (const testCase of await loadSuite(document)) await this.attempt(() => this.#case(testCase));
  }

  async #case(testCase: LoadedCase): Promise<void> {
    const { mismatches, faults } = await testCase.run();
    const details = [...mismatches.flatMap((it) => describe(testCase.placeOf(it.path), it)), ...faults];
    await printLines(this.#count(testCase.name, details));
  }

  /** Gives the lines to print. */
  #count(name: string, details: readonly string[]): string[] {
    const hasFailed = details.length > 0;
    this[hasFailed ? "failed" : "passed"]++;
    if (!hasFailed && this.options.failures) return [];
    const title = `  ${hasFailed ? "FAIL" : "ok  "}  ${name}`;
    return [...this.#heading.splice(0), title, ...details.map((line) => `        ${line}`)];
  }

  #complain({ message }: InputError): void {
    this.broken++;
    console.error(`sluice: ${printable(message)}`);
  }
}

/** Resolves to the exit code. */
export async function runTests(paths: readonly string[], flags: TestFlags): Promise<number> {
  const run = new Run(flags);
  const files = new Set<string>();
  for (const path of paths) await run.attempt(async () => (await testFiles(path)).forEach((file) => files.add(file)));
  for (const file of files) await run.attempt(() => run.file(file));
  const { passed, failed, broken } = run;
  await printLines(["", `${passed} passed, ${failed} failed${broken > 0 ? `, ${broken} broken` : ""}`]);
  if (broken > 0) return Exit.broken;
  return failed > 0 ? Exit.refused : Exit.admitted;
}
