import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { folderWith } from "../support/gateway.ts";

const built = (name) => JSON.stringify(new URL(`../../dist/src/base/${name}.js`, import.meta.url).href);

/** Runs `body` in a process that logs as `serve` does. `inThread(code)` runs code that has its own `log`. */
function run(body, stderr = "pipe") {
  const folder = folderWith({
    "thread.mjs": `import { workerData } from "node:worker_threads";
      import { createLogger } from ${built("log")};
      new Function("log", workerData)(createLogger("info"));`,
    "main.mjs": `import { once } from "node:events";
      import { writeSync } from "node:fs";
      import { Worker } from "node:worker_threads";
      import { createLogger } from ${built("log")};
      import { logLines } from ${built("log-lines")};
      import { logWhatIsPrinted } from ${built("printed")};
      logWhatIsPrinted();
      const log = createLogger("info");
      const inThread = (workerData) => new Worker(new URL("thread.mjs", import.meta.url), { workerData });
      ${body}`,
  });
  return spawn(process.execPath, [join(folder, "main.mjs")], { stdio: ["pipe", "pipe", stderr] });
}

const linesOf = async (stream) =>
  (await text(stream))
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

const FLOOD = `const flood = 'for (let n = 0; n < 500; n++) log.info({ n }, "é".repeat(9000))';
  await Promise.all([inThread(flood), inThread(flood)].map((thread) => once(thread, "exit")));`;

test("each line of threads that flood an unread pipe comes out whole, or is counted", async () => {
  const child = run(`${FLOOD} writeSync(1, String(logLines().dropped)); process.stdin.resume();`);
  const dropped = Number(await once(child.stdout, "data"));
  const reading = linesOf(child.stderr);
  child.stdin.end();
  const lines = await reading;
  expect(dropped).toBeGreaterThan(400);
  expect(lines.filter((line) => "n" in line)).toHaveLength(1000 - dropped);
  expect(lines.reduce((sum, line) => sum + (line.dropped ?? 0), 0)).toBe(dropped);
});

test("a plugin that prints without end leaves room for Sluice's own lines", async () => {
  const child = run(`await once(inThread('for (let n = 0; n < 900; n++) console.log("x".repeat(9000))'), "exit");
    log.error("x".repeat(20000)); writeSync(1, "done"); process.stdin.resume();`);
  await once(child.stdout, "data");
  const reading = linesOf(child.stderr);
  child.stdin.end();
  const lines = await reading;
  expect(lines[0]).toMatchObject({ level: "info", printed: "stdout" });
  expect(lines.filter(({ level }) => level === "error")).toHaveLength(1);
});

test.each([
  ["process.exit(3)", 3],
  ["process.on('uncaughtException', () => process.exit(4)); throw new Error()", 4],
])("the last lines of a thread that never yields, and of the main one, outlive %s", async (end, code) => {
  const child = run(`await once(inThread('log.info("thread"); console.error("printed");' +
      'process.getBuiltinModule("worker_threads").parentPort.postMessage(0); for (;;);'), "message");
    log.info("main"); ${end}`);
  const [lines, exit] = await Promise.all([linesOf(child.stderr), once(child, "exit")]);
  expect(lines.map(({ msg }) => msg)).toEqual(expect.arrayContaining(["thread", "printed", "main"]));
  expect(exit).toEqual([code, null]);
});

test.runIf(process.platform === "linux")("a full disk ends no thread", async () => {
  const full = openSync("/dev/full", "w");
  const child = run(`${FLOOD} console.error("more"); writeSync(1, String(logLines().dropped));`, full);
  closeSync(full);
  const [dropped, exit] = await Promise.all([text(child.stdout), once(child, "exit")]);
  expect(Number(dropped)).toBeGreaterThan(400);
  expect(exit).toEqual([0, null]);
});

test("a child process that inherits the pipe does not make it block", async () => {
  const child = run(`process.getBuiltinModule("child_process").execSync("true", { stdio: "inherit" }); ${FLOOD}`);
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("users' text cannot break a line for another reader", async () => {
  const said = "\\ud83d a\u2028b\u0085c\u202e 😀";
  const child = run(`log.info({ said: ${JSON.stringify(said)}, cut: "😀".repeat(200).slice(0, 301) }, "said")`);
  const line = await text(child.stderr);
  expect(line).not.toMatch(/[\u0085\u2028\u202e]/);
  expect(JSON.parse(line)).toMatchObject({ said, cut: `${"😀".repeat(150)}\ufffd` });
});
