// `sluice init`: a new plugin project, from `templates/plugin/`.
import { lstat, mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { InputError, messageOf } from "../../base/errors.ts";
import { packSelf } from "./pack.ts";

const TEMPLATE = new URL("../../../../templates/plugin/", import.meta.url);

/** These only work together, so none may be there yet. */
const EXAMPLE = ["sluice.yaml", "plugin.ts", "state/namespaces.yaml", "tests/plugin.test.yaml", "tests/pod.yaml"];

const template = (name: string) => readFile(new URL(name, TEMPLATE), "utf8");

/** A folder that is a project already keeps its own. npm would not pack a file called `.gitignore`. */
async function toolingFiles(tarball: string): Promise<[string, string | Buffer][]> {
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

function nextSteps(folder: string, install: string): string[] {
  const quoted = /^[\w./-]+$/.test(folder) ? folder : `'${folder.replaceAll("'", "'\\''")}'`;
  return [
    ...(resolve(folder) === process.cwd() ? [] : [`cd ${quoted}`]),
    "sluice test",
    "sluice review --config sluice.yaml --state state tests/pod.yaml",
    install,
    "npx tsc",
  ];
}

/** Resolves to what to tell the user. */
export async function initProject(folder: string, version: string): Promise<string> {
  const tarball = `vendor/sluice-gateway-${version}.tgz`;
  const files = await toolingFiles(tarball);
  for (const name of EXAMPLE) {
    const file = join(folder, name);
    if (await lstat(file).catch(() => undefined))
      throw new InputError(`${file} exists, so nothing was written: choose another folder`);
    files.push([name, await template(name)]);
  }
  const kept = await readFile(join(folder, "package.json"), "utf8").catch(() => undefined);
  const hasSluice = kept?.includes('"sluice-gateway"');
  if (!hasSluice) files.push([tarball, await packSelf()]);
  const install =
    kept === undefined ? "npm install" : `npm install -D ${hasSluice ? "" : `./${tarball} `}typescript @types/node`;
  const report: string[] = [];
  for (const [name, content] of files) {
    const file = join(folder, name);
    report.push(`${(await create(file, content)) ? "created" : "kept   "} ${file}`);
  }
  return [...report, "", "Next:", ...nextSteps(folder, install).map((step) => `  ${step}`)].join("\n");
}
