import { execFile } from "node:child_process";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseAllDocuments } from "yaml";
import { toolPath } from "./tools.ts";

export const CHART = fileURLToPath(new URL("../../deploy/chart", import.meta.url));

/** Resolves to the output, and rejects with Helm's message. `values` is an object, or the text of a values file. */
export function helm(args, { values, kubeconfig = join(tmpdir(), "sluice-no-such-kubeconfig") } = {}) {
  return new Promise((resolve, reject) => {
    const env = { ...process.env, KUBECONFIG: kubeconfig, KUBECACHEDIR: `${kubeconfig}.cache` };
    const argv = [...args, ...(values ? ["--values", "-"] : [])];
    const child = execFile(toolPath("helm"), argv, { env, maxBuffer: Infinity }, (error, stdout, stderr) =>
      error ? reject(new Error(stderr || error.message)) : resolve(stdout),
    );
    child.stdin.on("error", () => undefined).end(typeof values === "string" ? values : JSON.stringify(values));
  });
}

/** Reads YAML 1.1, as kubectl does. */
export const objectsIn = (text) =>
  parseAllDocuments(text, { version: "1.1" })
    .map((document) => document.toJS())
    .filter(Boolean);

export const helmTemplate = async (values = {}, namespace = "sluice") =>
  objectsIn(await helm(["template", "sluice", CHART, "--namespace", namespace], { values }));

export const find = (objects, kind, name = "sluice") =>
  objects.find((object) => object.kind === kind && object.metadata.name === name);
