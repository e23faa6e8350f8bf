// `sluice test`: finds the files, runs their cases and reports.
import * as z from "zod";
import { manifestFiles } from "../../documents/files.ts";
import { parseDocuments, readText } from "../../documents/read.ts";
import { InputError } from "../../base/errors.ts";
import { Exit, print } from "../terminal.ts";
import { printable, printableJson } from "../text.ts";
import type { Mismatch } from "./compare.ts";
import { loadSuite, type LoadedCase } from "./suite.ts";

const TEST_FILE = /\.test\.(?:ya?ml|json)$/i;

async function testFiles(path: string): Promise<string[]> {
  const files = (await manifestFiles(path, "node_modules")).filter((file) => file === path || TEST_FILE.test(file));
  if (files.length === 0) throw new InputError(`${path}: no cases here: their files are named *.test.yaml`);
  return files;
}

const printLines = (lines: string[]) => print(`${lines.map(printable).join("\n")}\n`);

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
    if (documents.length > 0) await printLines([file]);
    for (const document of documents) {
      await this.attempt(async () => {
        for (const testCase of await loadSuite(document)) await this.attempt(() => this.#case(testCase));
      });
    }
  }

  async #case(testCase: LoadedCase): Promise<void> {
    const found = await testCase.run();
    this[found.length > 0 ? "failed" : "passed"]++;
    const details = found.flatMap((it) => describe(testCase.placeOf(it.path), it)).map((line) => `        ${line}`);
    await printLines([`  ${found.length > 0 ? "FAIL" : "ok  "}  ${testCase.name}`, ...details]);
  }

  #complain({ message }: InputError): void {
    this.broken++;
    console.error(`sluice: ${printable(message)}`);
  }
}

/** Resolves to the exit code. */
export async function runTests(paths: readonly string[]): Promise<number> {
  const run = new Run();
  const files = new Set<string>();
  for (const path of paths) await run.attempt(async () => (await testFiles(path)).forEach((file) => files.add(file)));
  for (const file of files) await run.attempt(() => run.file(file));
  const { passed, failed, broken } = run;
  await printLines(["", `${passed} passed, ${failed} failed${broken > 0 ? `, ${broken} broken` : ""}`]);
  if (broken > 0) return Exit.broken;
  return failed > 0 ? Exit.refused : Exit.admitted;
}
