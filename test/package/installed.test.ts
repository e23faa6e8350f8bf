import { execFile } from "node:child_process";
import { cpSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { folderWith } from "../support/gateway.ts";
import { expectServing } from "../support/serving.ts";

const SLOW_MS = 600_000;
const IGNORED = new Set([".git", ".tools", "bench-results", "dist", "node_modules", "schema"]);

const root = folderWith({ "tarball/package.json": {}, "git/package.json": {} });
// A copy, since packing builds afresh and other tests are running the checkout's build.
const source = join(root, "source");

async function run(cwd, command, ...args) {
  const { stdout } = await promisify(execFile)(command, args, { cwd }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

beforeAll(() => {
  for (const name of readdirSync(".")) if (!IGNORED.has(name)) cpSync(name, join(source, name), { recursive: true });
});
afterAll(() => rmSync(root, { recursive: true, force: true }));

async function tarball() {
  symlinkSync(resolve("node_modules"), join(source, "node_modules"));
  const [{ filename }] = JSON.parse(await run(source, "npm", "pack", "--json", "--pack-destination", root));
  return join(root, filename);
}

async function gitUrl() {
  const git = (...args) => run(source, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", ...args);
  await git("init", "--quiet");
  await git("add", "--all");
  await git("commit", "--quiet", "--no-gpg-sign", "--no-verify", "--message", "Test");
  return `git+file://${source}`;
}

/** An `@ts-expect-error` is itself an error if the type below it has become `any`. */
const TYPES = `
import { definePlugin, namespaces } from "sluice-gateway";
import { createTester } from "sluice-gateway/testing";
import myPolicy from "./plugin.ts";

definePlugin({
  rules: [],
  reads: { namespaces },
  validate(request, context) {
    // @ts-expect-error
    request.userInfo.nickname;
    // @ts-expect-error
    context.cluster.pods;
    // @ts-expect-error
    context.cluster.namespaces.get("shop")?.metadata.name.toFixed();
  },
});
const result = await (await createTester({ plugin: myPolicy })).review({});
// @ts-expect-error
result.patch[0]?.path.toFixed();
`;

const EXPORTS = `
import { createRequire } from "node:module";
import { createTester } from "sluice-gateway/testing";

const { title } = createRequire(import.meta.url)("sluice-gateway/config.schema.json");
const tester = await createTester({ config: "sluice.yaml", state: "state" });
const { object } = await tester.review({ apiVersion: "v1", kind: "Pod", metadata: { name: "web", namespace: "shop" } });
console.log(title, object.metadata.labels.team);
`;

test.each([
  ["tarball", tarball],
  ["git", gitUrl],
])(
  "installed from %s, the commands, exports and types work, and a new project stands alone",
  async (name, make) => {
    const cwd = join(root, name);
    await run(cwd, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", await make());
    const sluice = join(cwd, "node_modules/.bin/sluice");

    expect(await run(cwd, sluice, "init")).toMatch(/kept +package.json.*created plugin.ts/s);
    expect(await run(cwd, sluice, "test")).toContain("2 passed, 0 failed");
    const on = ["--config", "sluice.yaml", "--state", "state"];
    expect(await run(cwd, sluice, "review", ...on, "tests/pod.yaml")).toMatch(/team.*checkout/);
    const loopback = ["--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"];
    await expectServing(sluice, ["serve", ...on, ...loopback, "--cert-dir", "certs", "--workers", "1"], { cwd });

    // That this ends also shows that a tester keeps no process alive.
    writeFileSync(join(cwd, "exports.mjs"), EXPORTS);
    expect(await run(cwd, process.execPath, "exports.mjs")).toBe("Sluice config checkout\n");

    // Without skipLibCheck, an import that the package's declarations cannot resolve is an error rather than `any`.
    writeFileSync(join(cwd, "types.ts"), TYPES);
    const nodeTypes = ["--typeRoots", resolve("node_modules/@types")];
    expect(await run(cwd, resolve("node_modules/.bin/tsc"), ...nodeTypes, "--skipLibCheck", "false")).toBe("");

    const project = join(root, `project-of-${name}`);
    await run(root, sluice, "init", project);
    rmSync(cwd, { recursive: true });
    await run(project, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund");
    expect(await run(project, "npm", "test")).toContain("2 passed, 0 failed");
    await run(project, "npm", "run", "typecheck");
  },
  SLOW_MS,
);
