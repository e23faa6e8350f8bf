// `sluice init`: a new project, from `templates/`.
import { lstat, mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { InputError, messageOf } from "../../base/errors.ts";
import { packSelf } from "./pack.ts";

const TEMPLATE = new URL("../../../../templates/", import.meta.url);

/** These only work together, so none may be there yet. */
const EXAMPLE = ["sluice.yaml", "plugin.ts", "state/namespaces.yaml", "tests/plugin.test.yaml", "tests/pod.yaml"];

const CEL_EXAMPLE = [
  "sluice.yaml",
  "policies/registry.yaml",
  "policies/team-label.yaml",
  "state/namespaces.yaml",
  "tests/policies.test.yaml",
  "tests/pod.yaml",
];

const FIRST_STEPS = ["sluice test", "sluice review --config sluice.yaml --state state tests/pod.yaml"];

type NewFile = [name: string, content: string | Buffer];

const template = (name: string, kind = "plugin") => readFile(new URL(`${kind}/${name}`, TEMPLATE), "utf8");

/** A folder that is a project already keeps its own. npm would not pack a file called `.gitignore`. */
async function toolingFiles(tarball: string): Promise<NewFile[]> {
  const manifest = {
    private: true,
    type: "module",
    scripts: { test: "sluice test", typecheck: "tsc" },
    devDependencies: { "@types/node": "^20.19.0", "sluice-gateway": `file:${tarball}`, typescript: "^7.1.2" },
  };
  return [
    ["package.json", `${JSON.stringify(manifest, null, 2)}\n`],
    ["tsconfig.json", await template("tsconfig.json")],
    [".gitignore", await template("gitignore")],
  ];
}

/** Resolves to whether the file is new. */
async function create(file: string, content: string | Buffer): Promise<boolean> {
  const refuse = (error: unknown) => Promise.reject(new InputError(`${file}: cannot be written: ${messageOf(error)}`));
  await mkdir(dirname(file), { recursive: true }).catch(refuse);
  return writeFile(file, content, { flag: "wx" }).then(
    () => true,
    (error: NodeJS.ErrnoException) => (error.code === "EEXIST" ? false : refuse(error)),
  );
}

async function exampleFiles(folder: string, names: readonly string[], kind: string): Promise<NewFile[]> {
  const files: NewFile[] = [];
  for (const name of names) {
    const file = join(folder, name);
    if (await lstat(file).catch(() => undefined))
      throw new InputError(`${file} exists, so nothing was written: choose another folder`);
    files.push([name, await template(name, kind)]);
  }
  return files;
}

/** Resolves to what to tell the user. */
async function writeProject(folder: string, files: readonly NewFile[], lastSteps: readonly string[]): Promise<string> {
  const report: string[] = [];
  for (const [name, content] of files) {
    const file = join(folder, name);
    report.push(`${(await create(file, content)) ? "created" : "kept   "} ${file}`);
  }
  const quoted = /^[\w./-]+$/.test(folder) ? folder : `'${folder.replaceAll("'", "'\\''")}'`;
  const steps = [...(resolve(folder) === process.cwd() ? [] : [`cd ${quoted}`]), ...FIRST_STEPS, ...lastSteps];
  return [...report, "", "Next:", ...steps.map((step) => `  ${step}`)].join("\n");
}

export async function initProject(folder: string, version: string): Promise<string> {
  const tarball = `vendor/sluice-gateway-${version}.tgz`;
  const files = [...(await toolingFiles(tarball)), ...(await exampleFiles(folder, EXAMPLE, "plugin"))];
  const kept = await readFile(join(folder, "package.json"), "utf8").catch(() => undefined);
  const hasSluice = kept?.includes('"sluice-gateway"');
  if (!hasSluice) files.push([tarball, await packSelf()]);
  const install =
    kept === undefined ? "npm install" : `npm install -D ${hasSluice ? "" : `./${tarball} `}typescript @types/node`;
  return writeProject(folder, files, [install, "npx tsc"]);
}

export async function initCelProject(folder: string): Promise<string> {
  return writeProject(folder, await exampleFiles(folder, CEL_EXAMPLE, "cel"), ["sluice audit --config sluice.yaml"]);
}
