// Finds the current context's entries. Across several files, the first to define a name wins.
import { dirname, resolve } from "node:path";
import type { z } from "zod";
import { faultAt, readDocuments, type SourceDocument } from "../documents/read.ts";
import { InputError } from "../base/errors.ts";
import { clusterSchema, contextSchema, fileSchema, userSchema } from "./kubeconfig-schema.ts";

export interface Entry<T> {
  config: T;
  /** `file:line`. */
  place: string;
  fault(field: keyof T & string, cause: string): InputError;
  /** Relative paths start at the file that holds the entry. */
  resolve(path: string): string;
}

function parseEntry<T>(schema: z.ZodType<T>, value: unknown, document: SourceDocument, at: PropertyKey[]): Entry<T> {
  const fault = (path: PropertyKey[], cause: string) => {
    const full = [...at, ...path];
    return faultAt(document, full, `${full.map(String).join(".") || "not a kubeconfig"}: ${cause}`);
  };
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw fault(parsed.error.issues[0]!.path, parsed.error.issues[0]!.message);
  return {
    config: parsed.data,
    place: `${document.file}:${document.lineOf(at)}`,
    fault: (field, cause) => fault([field], cause),
    resolve: (path) => resolve(dirname(document.file), path),
  };
}

async function readKubeconfigFile(path: string) {
  const [document, second] = await readDocuments(path);
  if (second) throw faultAt(second, [], "a kubeconfig is one document; list several files in KUBECONFIG instead");
  return document ? [{ document, ...parseEntry(fileSchema, document.value, document, []) }] : [];
}

export async function readCurrentContext(paths: readonly string[]) {
  const files = (await Promise.all(paths.map(readKubeconfigFile))).flat();

  function find<T>(what: "context" | "cluster" | "user", name: string, schema: z.ZodType<T>): Entry<T> | undefined {
    const section = `${what}s` as const;
    for (const { config, document } of files) {
      const entries = config[section] ?? [];
      const at = entries.findIndex((entry) => entry?.name === name);
      if (at === -1) continue;
      const last = entries.findLastIndex((entry) => entry?.name === name);
      if (last !== at) throw faultAt(document, [section, last], `the ${what} "${name}" is defined twice`);
      return parseEntry(schema, entries[at]?.[what] ?? {}, document, [section, at, what]);
    }
    return undefined;
  }

  function missing<T>(referrer: Entry<T>, field: keyof T & string): never {
    throw referrer.fault(field, `${JSON.stringify(referrer.config[field])} is not defined`);
  }

  const chooser = files.find(({ config }) => config["current-context"]);
  const name = chooser?.config["current-context"];
  if (!name) throw new InputError(`${paths.join(", ")}: no current-context; set it with kubectl config use-context`);
  const context = find("context", name, contextSchema) ?? missing(chooser, "current-context");
  const { cluster, user, namespace } = context.config;
  return {
    namespace: namespace || undefined,
    cluster: find("cluster", cluster, clusterSchema) ?? missing(context, "cluster"),
    user: user ? (find("user", user, userSchema) ?? missing(context, "user")) : undefined,
  };
}
