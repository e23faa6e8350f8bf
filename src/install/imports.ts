// What a plugin needs beside the files that the compiler bundles: those that tell where to find them, and those that
// Node loads while it runs.
import { existsSync, realpathSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { dirname, extname, join, resolve, sep } from "node:path";
import { transform } from "esbuild";
import { InputError } from "../base/errors.ts";
import { readText } from "../documents/read.ts";

const SCRIPT = /\.[cm]?[jt]s$/;
/** A text that may name a file. */
const NAMED_FILE = /(["'`])((?:\.\.?\/|#)[^"'`\s]+|[\w/.-]+\.\w+)\1/g;

/** The rest of a package.json may name private registries, and Node has no use for it. */
const RESOLVING_KEYS = ["name", "type", "main", "imports", "exports"];

function resolvedFrom(file: string, name: string): string | undefined {
  try {
    const found = createRequire(file).resolve(name.startsWith("#") ? name : resolve(dirname(file), name));
    return isBuiltin(found) || found.includes(`${sep}node_modules${sep}`) ? undefined : found;
  } catch {
    return undefined;
  }
}

/** The scripts that a script names, and the JSON that it imports. Other files may be secrets, so are never taken. */
async function namedIn(file: string): Promise<string[]> {
  // Comments and imports of types go.
  const options = { loader: file.endsWith("ts") ? "ts" : "js", legalComments: "none" } as const;
  const { code } = await transform(await readText(file), options).catch(() => ({ code: "" }));
  return [...code.matchAll(NAMED_FILE)].flatMap(({ 2: name = "", index }) => {
    const found = resolvedFrom(file, name);
    if (!found) return [];
    const before = code.slice(Math.max(0, index - 40), index);
    const isImported = /(?:from |(?:import|require\w*|\))\((?:new URL\()?)$/i.test(before);
    if (SCRIPT.test(found) || (isImported && extname(found) === ".json")) return [found];
    if (!before.endsWith("new URL(")) return [];
    throw new InputError(
      `${file} reads ${name}, which a pod would lack: import it, or mount it and give its full path`,
    );
  });
}

async function extendedBy(file: string): Promise<string[]> {
  const [, bases = ""] = /"extends"\s*:\s*("[^"]*"|\[[^\]]*\])/.exec(await readText(file)) ?? [];
  return [...bases.matchAll(/"(\.[^"]*)"/g)].flatMap(([, name = ""]) => resolvedFrom(file, name) ?? []);
}

function nearest(name: string, file: string, folder: string): string[] {
  for (let at = dirname(file); (at + sep).startsWith(folder + sep); at = dirname(at))
    if (existsSync(join(at, name))) return [join(at, name)];
  return [];
}

async function resolvingPart(file: string): Promise<string> {
  const fields = Object.entries(JSON.parse(await readText(file)) as object);
  return `${JSON.stringify(Object.fromEntries(fields.filter(([key]) => RESOLVING_KEYS.includes(key))))}\n`;
}

/** The text of the bundled files and of all that they need, by real path. */
export async function withImports(bundled: readonly string[], folder: string): Promise<Map<string, string>> {
  const sources = new Set(bundled.map((file) => realpathSync(file)));
  for (const file of sources) if (SCRIPT.test(file)) for (const named of await namedIn(file)) sources.add(named);
  const beside = (name: string) => new Set([...sources].flatMap((file) => nearest(name, file, folder)));
  const settings = new Set([...beside("tsconfig.json"), ...beside("jsconfig.json")]);
  for (const file of settings)
    for (const base of await extendedBy(file)) if (base.startsWith(folder + sep)) settings.add(base);
  const texts = new Map<string, string>();
  for (const file of beside("package.json")) texts.set(file, await resolvingPart(file));
  for (const file of [...sources, ...settings]) texts.set(file, await readText(file));
  return texts;
}
