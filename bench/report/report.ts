import { mkdirSync, writeFileSync } from "node:fs";
import os from "node:os";
import { resolve } from "node:path";
import { InputError, messageOf } from "../../src/base/errors.ts";
import { type Chart, drawChart } from "./chart.ts";
import { clearProgress } from "./progress.ts";
import { type Columns, figure, formatTable } from "./table.ts";

function describeMachine(): string {
  const memory = `${figure(os.totalmem() / 2 ** 30)} GiB`;
  const system = `${os.type()} ${os.release()} ${os.arch()}`;
  return `${os.availableParallelism()} x ${os.cpus()[0]?.model.trim()}, ${memory}, ${system}, Node ${process.version}`;
}

/** What a benchmark prints, and leaves in `NAME.txt`, `NAME.json` and `NAME.svg`. */
export class Report {
  readonly #base: string;
  readonly #context = { machine: describeMachine(), loadAverage: os.loadavg()[0], startedAt: new Date().toISOString() };
  #text = "";

  constructor(folder: string, name: string) {
    this.#base = resolve(folder, name);
    try {
      mkdirSync(folder, { recursive: true });
    } catch (error) {
      throw new InputError(`--out: ${messageOf(error)}`);
    }
    this.say(`Machine: ${this.#context.machine}; load average ${figure(this.#context.loadAverage)} at the start`);
  }

  say(text: string): void {
    clearProgress();
    console.log(text);
    this.#text += `${text}\n`;
  }

  table<Row>(title: string, rows: readonly Row[], columns: Columns<Row>): void {
    this.say(`\n${title}\n${formatTable(rows, columns)}\n`);
  }

  /** Reasons why answers were not right. A wrong verdict fails the command. */
  faults(runs: readonly { wrong: number; causes: readonly string[] }[]): void {
    for (const cause of new Set(runs.flatMap(({ causes }) => causes))) this.say(`Not right: ${cause}`);
    if (runs.some(({ wrong }) => wrong > 0)) process.exitCode = 1;
  }

  save(results: object, chart?: Chart): void {
    const files = {
      txt: this.#text,
      json: `${JSON.stringify({ ...this.#context, ...results }, undefined, 2)}\n`,
      ...(chart && { svg: drawChart({ ...chart, note: this.#context.machine }) }),
    };
    for (const [extension, content] of Object.entries(files)) writeFileSync(`${this.#base}.${extension}`, content);
    console.log(`Wrote ${this.#base}.{${Object.keys(files).join()}}\n`);
  }
}

export const met = (holds: boolean) => (holds ? "met" : "NOT MET");
