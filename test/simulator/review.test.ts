import { expect, test } from "vitest";
import { readableDiff } from "../../src/simulator/review/readable-diff.ts";
import { namespace, pluginSource, pod } from "../support/plugins.ts";
import { ANY_CREATE, configMap, deployment, documents, ON_MAPS, READS_MAPS, sluice } from "./support.ts";

const named = pluginSource(
  `mutate({ object }) { (object.metadata.labels ??= {}).seen = "yes"; },
  validate({ name, object }, { deny, warn }) {
    console.log("a plugin's own logging");
    if (name.startsWith("bad")) deny("bad name " + name);
    if (name === "old") warn("going away");
    if (name === "crash") throw new Error("oops");
  }`,
  ANY_CREATE,
);
const plugins = { named };
const verdicts = ({ json }) => json.results.map(({ name, operation, verdict }) => `${operation} ${name} ${verdict}`);

test("prints verdicts, warnings and a diff with no cluster, whatever KUBECONFIG says", async () => {
  const files = { "m/a.yaml": documents(configMap("old"), configMap("bad")), "m/notes.txt": "ignored" };
  const { code, stdout } = await sluice(["review", "m"], { plugins, files, env: { KUBECONFIG: "/nonexistent" } });
  expect(stdout).toBe(`admitted ConfigMap shop/old (CREATE, m/a.yaml:1)
  warning: named: going away
  + metadata.labels.seen: "yes"
refused  ConfigMap shop/bad (CREATE, m/a.yaml:3)
  named (403): bad name bad

1 admitted, 1 refused
`);
  expect(code).toBe(1);
});

test.each([
  [documents({ apiVersion: "v1", kind: "List", items: [pod()] }), 0, "1 admitted, 0 refused"],
  [documents(pod("bad"), pod("crash")), 2, "1 refused, 1 failed"],
  ["# nothing\n---\n", 2, "stdin: there are no manifests to review"],
])("reads standard input, and tells refused from broken (%#)", async (input, code, text) => {
  expect(await sluice(["review", "-"], { plugins, input })).toMatchObject({
    code,
    stdout: expect.stringContaining(text),
  });
});

test("a file as people save it gives the result of a clean one", async () => {
  const saved = `\uFEFF# shop\n---\n---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c # the name\n  labels: &both {a: b}\n  namespace: shop\ndata: *both\n---\n`;
  const files = {
    "saved.yaml": saved.replaceAll("\n", "\r\n"),
    "clean.json": configMap("c", { a: "b" }, { labels: { a: "b" } }),
  };
  const { json } = await sluice(["review", "--operation", "create", "-o", "json", ...Object.keys(files)], {
    plugins,
    files,
  });
  expect(json.results[0]).toEqual({ ...json.results[1], file: "saved.yaml", line: 4 });
  expect(json.summary.admitted).toBe(2);
});

test("a broken manifest names its file and line, and the others are still judged", async () => {
  const mistyped =
    "apiVersion: v1\nkind: Pod\nmetadata:\n  name: p\nspec:\n  containers:\n    - name: a\n      env:\n        - {name: PORT, value: 80}\n";
  const files = {
    "a.yaml": `a: b: c\n---\n${documents(pod())}`,
    "b.yaml": mistyped,
    "c.yaml": "apiVersion: v1\nkind: Pod\n",
  };
  const { code, json } = await sluice(["review", "-o", "json", ...Object.keys(files), "gone.yaml"], { plugins, files });
  expect(json.broken.map(({ file, line, message }) => [file, line, message])).toEqual([
    ["a.yaml", 1, expect.stringContaining("not valid YAML")],
    ["b.yaml", 9, "spec.containers[0].env[0].value must be a string"],
    ["c.yaml", 1, "the Pod has no metadata.name"],
    ["gone.yaml", undefined, "cannot be read: no such file or directory"],
  ]);
  expect([code, json.summary.admitted]).toEqual([2, 1]);
});

const unique = pluginSource(
  `${READS_MAPS}, validate({ object, operation }, { cluster, deny }) {
    if (operation === "CREATE" && cluster.maps.list().some(({ data }) => data.host === object.data.host)) deny("taken");
  }`,
  ON_MAPS,
);

test("each manifest sees those admitted before it, and one that exists is updated", async () => {
  const input = documents(
    configMap("bad", { host: "a" }),
    ...["first", "second"].map((it) => configMap(it, { host: "a" })),
    configMap("kept", { host: "k" }),
  );
  const setup = { plugins: { named, unique }, state: [configMap("kept", { host: "k" })], input };
  const created = ["CREATE bad refused", "CREATE first admitted", "CREATE second refused"];
  expect(verdicts(await sluice(["review", "-o", "json", "-"], setup))).toEqual([...created, "UPDATE kept admitted"]);
  expect(verdicts(await sluice(["review", "-o", "json", "--operation", "create", "-"], setup))).toEqual([
    ...created,
    "CREATE kept admitted",
  ]);
});

test("namespaces come first, workloads' pods last, and a namespace that nothing defines is plain", async () => {
  const seer = pluginSource(`reads: {
      namespaces: { apiVersion: "v1", kind: "Namespace", resource: "namespaces" },
      maps: { apiVersion: "v1", kind: "ConfigMap", resource: "configmaps" },
    },
    validate({ namespace }, { cluster, warn }) {
      warn(Object.values(cluster.namespaces.get(namespace).metadata.labels) + " " + cluster.maps.list().length);
    }`);
  const input = documents(
    deployment("d", pod().spec),
    pod(),
    pod("p", { metadata: { name: "p" } }),
    configMap("c"),
    namespace("shop", { labels: { team: "red" } }),
  );
  const { json } = await sluice(["review", "-o", "json", "-n", "other", "-"], { plugins: { seer }, input });
  expect(json.results.flatMap(({ warnings }) => warnings)).toEqual([
    "seer: red,shop 1",
    "seer: red,shop 0",
    "seer: other 0",
  ]);
});

test("a new namespace gets the ids that the openshift profile would allot", async () => {
  const args = ["review", "-o", "json", "--state", `${process.cwd()}/deploy/openshift/sccs.yaml`, "-"];
  const { json } = await sluice(args, {
    config: { profiles: ["openshift"] },
    input: documents(namespace("shop"), pod()),
  });
  expect(json.results[1].object.spec.containers[0].securityContext.runAsUser).toBe(1_000_000_000);
});

test.each(["text", "json", "junit"])("shows no value of a Secret as %s", async (format) => {
  const salt = pluginSource(
    `mutate({ object }) {
      object.data.password = btoa("hunter3");
      delete object.data.old;
      object.metadata.annotations = { "kubectl.kubernetes.io/last-applied-configuration": "hunter4" };
    }`,
    { resources: ["secrets"] },
  );
  const input = documents({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "s" },
    stringData: { password: "hunter2", old: "hunter1" },
  });
  const { stdout } = await sluice(["review", "--explain", "-o", format, "-"], { plugins: { salt }, input });
  expect(stdout).toMatch(/data[./]password/);
  expect(stdout).not.toMatch(new RegExp(`hunter|${btoa("hunter")}`));
});

test("users' text stays text in every format", async () => {
  const name = 'bad\u001b[2J\u009b\u202e\n</failure>&"[a](b)';
  const run = (format) =>
    sluice(["review", "-o", format, "a b.yaml"], {
      plugins,
      files: { "a b.yaml": documents(configMap(name), configMap("old"), { kind: "Pod" }) },
    });
  const [text, json, junit, sarif] = await Promise.all(["text", "json", "junit", "sarif"].map(run));
  for (const { stdout } of [text, json, junit, sarif]) expect(stdout).toMatch(/^[\n -~]+$/);
  expect(text.stdout).toContain(String.raw`bad\u001b[2J\u009b\u202e\u000a</failure>`);
  expect(json.json.results[0].name).toBe(name);
  expect(junit.stdout).toContain('tests="3" failures="1" errors="1"');
  expect(junit.stdout.match(/<\/failure>|&(?!#\d+;)/g)).toEqual(["</failure>"]);
  const { results } = JSON.parse(sarif.stdout).runs[0];
  expect(
    results.map(({ ruleId, level, locations: [{ physicalLocation: it }] }) => [
      ruleId,
      level,
      it.artifactLocation.uri,
      it.region.startLine,
    ]),
  ).toEqual([
    ["named", "error", "a%20b.yaml", 1],
    ["warning", "warning", "a%20b.yaml", 3],
    ["broken-input", "error", "a%20b.yaml", 5],
  ]);
  expect(results[0].message.text).toContain(String.raw`\[a\](b)`);
});

test("a diff shows old values, also where an insertion has moved them", () => {
  const patch = [
    { op: "add", path: "/list/0", value: { a: 1 } },
    { op: "replace", path: "/list/1/a", value: 9007199254740993n },
    { op: "remove", path: "/map/a~1b" },
  ];
  expect(readableDiff(patch, { list: [{ a: 2 }], map: { "a/b": "c" } })).toEqual([
    "+ list[0].a: 1",
    "~ list[1].a: 2 -> 9007199254740993",
    '- map["a/b"]: "c"',
  ]);
});

test("a custom resource that is judged without its CRD says so", async () => {
  const widget = { apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "w", namespace: "shop" } };
  const crd = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "widgets.example.com" },
    spec: {
      group: "example.com",
      scope: "Namespaced",
      names: { kind: "Widget", plural: "widgets" },
      versions: [{ name: "v1" }],
    },
  };
  const reviewed = async (...objects) =>
    (await sluice(["review", "-"], { plugins, input: documents(...objects) })).stdout;
  expect(await reviewed(widget)).toMatch(/note: judged as written.*widgets\.example\.com/);
  expect(await reviewed(crd, widget, configMap("c"))).not.toContain("note:");
});
