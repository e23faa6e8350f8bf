// What an author's compiler says, given the built package.
import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, expect, test } from "vitest";
import { folderWith } from "../support/gateway.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

const plugin = (resources, operations, body, { group = "", more = "", before = "" } = {}) => `
import { definePlugin } from "sluice-gateway";
import { containersOf, parseImage, Quantity } from "sluice-gateway/kube";
${before}
export default definePlugin({
  rules: [{ apiGroups: ["${group}"], apiVersions: ["v1"], resources: ${JSON.stringify(resources)}, operations: ${JSON.stringify(operations)} }],
  ${more}
  validate({ object, oldObject }, { deny, cluster }) { ${body} },
});`;

const onPods = (body, options?) => plugin(["pods", "pods/ephemeralcontainers"], ["CREATE", "UPDATE"], body, options);
const widgets = {
  group: "example.com",
  before:
    'declare module "sluice-gateway" { interface Resources { "example.com/v1/widgets": { spec?: { size?: number } } } }',
};
const maps = { more: 'reads: { maps: { apiVersion: "v1", kind: "ConfigMap", resource: "configmaps" } },' };

/** Each with what the compiler must say, if anything. */
const CASES = {
  "a pod needs no cast": [
    onPods(`for (const { container } of containersOf(object.spec)) {
      if (parseImage(container.image)?.registry !== "example.com") deny(container.name);
      Quantity.parse(container.resources?.limits?.cpu);
    }`),
  ],
  "a wrong field of a pod": [onPods("object.spec.hostNetwrk"), /hostNetwrk/],
  "a wrong field at the top": [onPods("object.spce"), /spce/],
  "a wrong field of a container": [onPods("containersOf(object.spec)[0]?.container.imag"), /'imag'/],
  "a wrong type": [onPods('object.spec.hostPID = "yes"'), /not assignable/],
  "a create has no old object": [onPods("oldObject.spec"), /'oldObject' is possibly 'null'/],
  "an update has both": [
    plugin(["deployments"], ["UPDATE"], "oldObject.spec.replicas === object.spec.replicas", { group: "apps" }),
  ],
  "a delete has no object": [plugin(["pods"], ["*"], "object.spec"), /'object' is possibly 'null'/],
  "a status is its parent's type": [plugin(["pods/status"], ["UPDATE"], "object.status?.phase?.length")],
  "a custom resource brings its type": [plugin(["widgets"], ["CREATE"], "object.spec?.size?.toFixed()", widgets)],
  "a wrong field of a custom resource": [plugin(["widgets"], ["CREATE"], "object.spec?.sise", widgets), /sise/],
  "an unknown resource has unknown fields": [
    plugin(["gadgets"], ["CREATE"], "object.metadata.name; object.spec.size"),
    /'unknown'/,
  ],
  "a read is typed": [onPods('cluster.maps.get("a", "b")?.data?.key?.length', maps)],
  "a wrong field of a read": [onPods('cluster.maps.get("a", "b")?.dta', maps), /dta/],
};

const names = Object.keys(CASES);
const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: "nodenext", types: ["node"] };
const folder = folderWith({
  "package.json": { type: "module" },
  "tsconfig.json": { compilerOptions },
  ...Object.fromEntries(names.map((name, at) => [`case-${at}.ts`, CASES[name][0]])),
});
mkdirSync(join(folder, "node_modules"));
symlinkSync(ROOT, join(folder, "node_modules/sluice-gateway"));
symlinkSync(join(ROOT, "node_modules/@types"), join(folder, "node_modules/@types"));
const said = spawnSync(join(ROOT, "node_modules/.bin/tsc"), { cwd: folder, encoding: "utf8" }).stdout.split("\n");
afterAll(() => rmSync(folder, { recursive: true }));

test.each(names)("%s", (name) => {
  const [, fault] = CASES[name];
  const errors = said.filter((line) => line.startsWith(`case-${names.indexOf(name)}.ts`));
  expect(errors).toEqual(fault ? [expect.stringMatching(fault)] : []);
});
