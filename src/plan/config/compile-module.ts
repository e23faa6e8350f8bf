import { readFile, stat } from "node:fs/promises";
import { isBuiltin } from "node:module";
import { dirname, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { BuildFailure, Metafile, Plugin } from "esbuild";
import { InputError } from "../../base/errors.ts";
import { noteInput } from "../../base/inputs.ts";
import type { Bundle } from "../bundle.ts";

const OWN_ENTRIES = new Map([
  ["sluice-gateway", new URL("../../sdk/index.js", import.meta.url).href],
  ["sluice-gateway/kube", new URL("../../sdk/kube.js", import.meta.url).href],
]);
const RESOLVING = Symbol("resolving");

/** Leaves packages to Node, by absolute URL. Sluice's own is always the running one, installed beside the plugin or not. */
const externalPackages: Plugin = {
  name: "external-packages",
  setup(build) {
    build.onResolve({ filter: /^[^./#]/ }, async ({ path, kind, resolveDir, pluginData }) => {
      if (pluginData === RESOLVING || kind === "entry-point" || isBuiltin(path)) return undefined;
      if (OWN_ENTRIES.has(path)) return { path: OWN_ENTRIES.get(path), external: true };
      const found = await build.resolve(path, { kind, resolveDir, pluginData: RESOLVING });
      if (found.errors.length > 0) return { errors: found.errors };
      if (!/[\\/]node_modules[\\/]/.test(found.path)) return { path: found.path };
      return { path: kind === "require-call" ? found.path : pathToFileURL(found.path).href, external: true };
    });
  },
};

/** In a bundle every file would otherwise have the same `import.meta.url`, and that of no file. */
const ownLocation: Plugin = {
  name: "own-location",
  setup(build) {
    build.onLoad({ filter: /\.m?[jt]s$/ }, async ({ path }) => {
      const source = await readFile(path, "utf8");
      if (!source.includes("import.meta")) return undefined;
      const values = { url: pathToFileURL(path).href, filename: path, dirname: dirname(path) };
      const define = Object.fromEntries(
        Object.entries(values).map(([key, it]) => [`import.meta.${key}`, JSON.stringify(it)]),
      );
      const loader = path.endsWith("ts") ? "ts" : "js";
      return {
        contents: (await build.esbuild.transform(source, { define, loader, sourcefile: path, sourcemap: "inline" }))
          .code,
      };
    });
  },
};

function packageTimes({ outputs }: Metafile): Promise<number[]> {
  const imported = Object.values(outputs).flatMap(({ imports }) => imports.map(({ path }) => path));
  const files = imported.filter((path) => path.includes("node_modules"));
  return Promise.all(files.map(async (it) => (await stat(it.startsWith("file:") ? fileURLToPath(it) : it)).ctimeMs));
}

function describeFailure(file: string, error: unknown): string {
  const [first] = (error as Partial<BuildFailure>).errors ?? [];
  if (!first) throw error;
  const { location, text } = first;
  // The cause may be an import that is not there yet.
  const culprit = resolve(dirname(file), location?.file ?? file);
  for (const path of [file, culprit, dirname(culprit)]) noteInput(path);
  return `${location ? `${culprit}:${location.line}:${location.column + 1}` : file}: ${text}`;
}

/** Compiles `.mjs`, `.js` or `.ts`, with the files that it imports, into one module. */
export async function compileModule(file: string): Promise<Bundle> {
  const { build } = await import("esbuild");
  const folder = dirname(file);
  try {
    const { outputFiles, metafile } = await build({
      entryPoints: [file],
      absWorkingDir: folder,
      outfile: "plugin.js",
      write: false,
      bundle: true,
      metafile: true,
      sourcemap: "external",
      sourcesContent: false,
      format: "esm",
      platform: "node",
      target: `node${process.versions.node}`,
      logLevel: "silent",
      banner: { js: `const require = process.getBuiltinModule("node:module").createRequire(${JSON.stringify(file)});` },
      plugins: [externalPackages, ownLocation],
    });
    const output = (ending: string) => outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? "";
    const inputs = Object.keys(metafile.inputs).map((input) => resolve(folder, input));
    for (const input of inputs) noteInput(input);
    return { file, code: output(".js"), sourceMap: output(".map"), inputs, packageTimes: await packageTimes(metafile) };
  } catch (error) {
    throw new InputError(describeFailure(file, error));
  }
}

/** Ends the compiler's process, which would otherwise stay for as long as Sluice runs. */
export async function stopCompiler(): Promise<void> {
  await (await import("esbuild")).stop();
}
