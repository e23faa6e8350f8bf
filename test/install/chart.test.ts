import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { chartFiles } from "../../src/install/chart/files.ts";
import { packagePath, VERSION } from "../../src/install/common.ts";
import { evaluate } from "../../src/install/evaluate.ts";
import { OBJECTS } from "../../src/install/objects/all.ts";
import { clusterPermissions, mergePermissions, ownPermissions } from "../../src/install/permissions.ts";
import { valuesSchema } from "../../src/install/values.ts";
import { resolveConfig } from "../../src/plan/config/load.ts";
import { planLocally } from "../../src/plan/local.ts";
import { PROFILES, STANDALONE } from "../../src/plugins/catalogue.ts";
import { CHART, find, helm, helmTemplate, objectsIn } from "../support/helm.ts";
import { pluginSource } from "../support/plugins.ts";
import { hasTool } from "../support/tools.ts";
import { manifests } from "./support.ts";

const SCC = "security.openshift.io/SecurityContextConstraint";
const DEFAULTS = "security.openshift.io/DefaultSecurityContextConstraints";

test("the generated files are up to date: run `npm run chart:sync`", async () => {
  for (const [path, text] of Object.entries(await chartFiles()))
    expect(readFileSync(packagePath(path), "utf8")).toBe(text);
});

test("the chart has the package's version", () => {
  expect(parse(readFileSync(`${CHART}/Chart.yaml`, "utf8"))).toMatchObject({ version: VERSION, appVersion: VERSION });
});

/** By kind and name, without what only Helm reads, with the config as a value and the rules merged. */
function comparable(objects) {
  const installed = objects.filter(({ metadata }) => metadata.annotations?.["helm.sh/hook"] !== "pre-delete");
  for (const object of installed) {
    const { kind, metadata, data } = object;
    if (kind === "ClusterRole" && metadata.name === "sluice") object.rules = mergePermissions(object.rules);
    metadata.annotations = Object.entries(metadata.annotations ?? {})
      .filter(([key]) => !key.startsWith("helm.sh/"))
      .sort(([left], [right]) => left.localeCompare(right));
    if (data?.["sluice.yaml"]) data["sluice.yaml"] = parse(data["sluice.yaml"]);
  }
  return Object.fromEntries(installed.map((object) => [`${object.kind} ${object.metadata.name}`, object]));
}

/** What the description comes to without Helm. */
async function described(given) {
  const values = valuesSchema.parse(given);
  const { config, spec } = await resolveConfig(values.config, { folder: ".", placeOf: () => "config" });
  const { plan } = await planLocally(spec);
  const [clusterRules, ownRules] = [clusterPermissions(plan, config), ownPermissions(plan.policies)];
  return JSON.parse(
    JSON.stringify(
      evaluate(OBJECTS, { values, config, namespace: "sluice", clusterRules, ownRules, suppliesOpenshift: false }),
    ),
  );
}

describe.skipIf(!hasTool("helm"))("helm", () => {
  const named = (plugins) => plugins.map(({ name }) => ({ name }));
  const configs = {
    "no plugin": {},
    ...Object.fromEntries(Object.keys(PROFILES).map((profile) => [profile, { profiles: [profile] }])),
    "plugins without their profile": { plugins: named([...PROFILES.openshift.plugins, ...STANDALONE]) },
    "a plugin switched off": { profiles: ["openshift"], plugins: [{ name: SCC, enabled: false }] },
    "access from the snapshot": { plugins: [{ name: SCC }], authorization: "snapshot" },
    "a namespace selector": {
      plugins: [{ name: DEFAULTS, webhook: { namespaceSelector: {} } }],
    },
    "an exemption by namespace": {
      plugins: [{ name: DEFAULTS }],
      exemptions: [{ reason: "trial", expires: "2040-01-31", namespaceSelector: { matchLabels: { trial: "yes" } } }],
    },
    "other settings": {
      profiles: ["kubermatic-osm"],
      shutdown: { drainSeconds: 2.5, delaySeconds: 0 },
      lease: { name: "leader" },
      certificates: { caLifetimeSeconds: 630_720_000 },
      registration: { kubermatic: { namespace: "cluster-a" } },
    },
  };

  test.each(Object.entries(configs))("gives what `sluice manifests` prints: %s", async (_, config) => {
    const printed = await Promise.all([manifests(config, { args: ["--output=crds"] }), manifests(config)]);
    expect(comparable(await helmTemplate({ config }))).toEqual(comparable(objectsIn(printed.join(""))));
  });

  test("gives the same extras and recordings' volume as `sluice manifests`", async () => {
    const config = { recording: { directory: "/recordings", maxMiB: 10 } };
    const args = ["--with", "serviceMonitor", "alerts", "dashboard", "networkPolicy"];
    const objects = await helmTemplate(await manifests(config, { args: [...args, "--output=values"] }));
    const { volumes, containers } = find(objects, "Deployment").spec.template.spec;
    expect(volumes).toContainEqual({ name: "recordings", emptyDir: { sizeLimit: "20Mi" } });
    expect(containers[0].volumeMounts).toContainEqual({ name: "recordings", mountPath: "/recordings" });
    const shipped = (name) => parse(readFileSync(`deploy/observability/${name}`, "utf8"));
    expect(find(objects, "PrometheusRule").spec).toEqual(shipped("alerts.yaml"));
    expect(JSON.parse(find(objects, "ConfigMap", "sluice-dashboard").data["sluice.json"])).toEqual(
      shipped("dashboard.json"),
    );
    expect(find(objects, "NetworkPolicy").spec.ingress).toEqual([
      { ports: [{ port: "https" }] },
      { ports: [{ port: "metrics" }], from: [{ namespaceSelector: {} }] },
    ]);
    expect(comparable(objects)).toEqual(comparable(objectsIn(await manifests(config, { args }))));
  });

  test("grants what the plan needs, whichever plugins a config chooses", async () => {
    const names = [...Object.values(PROFILES).flatMap(({ plugins }) => plugins), ...STANDALONE].map(({ name }) => name);
    const name = fc.constantFrom(...names);
    const namespaceSelector = { matchLabels: { trial: "yes" } };
    const entry = fc.record(
      { name, enabled: fc.boolean(), webhook: fc.constant({ namespaceSelector }) },
      { requiredKeys: ["name"] },
    );
    const exemption = fc
      .record({ plugins: name.map((it) => [it]) }, { requiredKeys: [] })
      .map((it) => ({ ...it, reason: "trial", namespaceSelector }));
    const config = fc.record({
      version: fc.constant(1),
      profiles: fc
        .subarray(Object.keys(PROFILES), { maxLength: 2 })
        .filter((it) => it.filter((profile) => profile.startsWith("rancher")).length < 2),
      plugins: fc.uniqueArray(entry, { selector: (it) => it.name, maxLength: 4 }),
      exemptions: fc.array(exemption, { maxLength: 1 }),
      authorization: fc.constantFrom("api-server", "snapshot"),
    });
    for (const values of fc.sample(fc.record({ config, openshiftDefaults: fc.constant(false) }), {
      seed: 1,
      numRuns: 25,
    }))
      expect(comparable(await helmTemplate(values)), JSON.stringify(values)).toEqual(
        comparable(await described(values)),
      );
  });

  test("gives what the description does, with other values than the defaults", async () => {
    const values = parse(readFileSync(packagePath("test/install/other-values.yaml"), "utf8"));
    const objects = await helmTemplate(values);
    expect(find(objects, "Deployment").spec.template.spec.containers[0].args.at(-1)).toBe("--a={{ .Values }}: <é>");
    expect(comparable(objects)).toEqual(comparable(await described(values)));
  });

  test("gives the same from the values that `sluice manifests` prints for a user's plugin", async () => {
    const config = {
      profiles: ["openshift"],
      plugins: [{ name: "own", module: "./own.ts", config: { on: "no", n: "1e3" } }],
    };
    const reads = { widgets: { apiVersion: "example.com/v1", kind: "Widget", resource: "widgets" } };
    const files = {
      "own.ts": `import "./lib/shared.mjs";\r\n${pluginSource(`reads: ${JSON.stringify(reads)}, validate() {}`)}`,
      "lib/shared.mjs": "  // {{ .Values }} <é😀>\t\n\n",
    };
    const args = ["--image=example.com:5000/sluice:7", "--replicas=3", "--tls-secret=mine", "--no-openshift-defaults"];
    const values = await manifests(config, { files, args: [...args, "--output=values"] });
    const printed = objectsIn(await manifests(config, { files, args: [...args, "--namespace=gate"] }));
    expect(parse(values).rbac.extraRules).toEqual([
      { apiGroups: ["example.com"], resources: ["widgets"], verbs: ["get", "list", "watch"] },
    ]);
    expect(find(printed, "ConfigMap").data["lib__shared.mjs"]).toBe(files["lib/shared.mjs"]);
    expect(comparable(await helmTemplate(values, "gate"))).toEqual(comparable(printed));
  });

  test("takes a key that is left empty for its default", async () => {
    const pod = async (values) => find(await helmTemplate(values), "Job", "sluice-unregister").spec.template;
    expect(await pod({ config: { lease: { name: null } }, podAnnotations: null, files: null })).toEqual(await pod({}));
  });

  test("replaces the pods only for a change that needs a restart", async () => {
    const pods = async (values) => find(await helmTemplate(values), "Deployment").spec.template;
    const config = { profiles: ["openshift"], plugins: [{ name: "own", module: "own.mjs" }] };
    expect(await pods({ config, files: { "own.mjs": "" } })).toEqual(await pods({}));
    expect(await pods({ config: { limits: { maxConnections: 9 } } })).not.toEqual(await pods({}));
  });

  test("leaves the replica count to the autoscaler, and the certificate to cert-manager", async () => {
    const objects = await helmTemplate({
      autoscaling: { enabled: true },
      serviceMonitor: { enabled: true },
      tls: { issuerRef: { name: "ca" } },
    });
    const { replicas, template } = find(objects, "Deployment").spec;
    const { secretName, dnsNames } = find(objects, "Certificate").spec;
    expect(replicas).toBeUndefined();
    expect(find(objects, "HorizontalPodAutoscaler").spec.minReplicas).toBe(2);
    expect(find(objects, "ServiceMonitor").spec.selector.matchLabels).toEqual(find(objects, "Service").metadata.labels);
    expect(dnsNames).toEqual(["sluice.sluice.svc"]);
    expect(template.spec.volumes).toContainEqual({ name: "tls", secret: { secretName } });
    expect(find(objects, "Role").rules.flatMap(({ resources }) => resources)).toEqual(["leases", "leases"]);
  });

  test.each([
    [{ replica: 3 }, "replica"],
    [{ config: { profiles: ["opneshift"] } }, "opneshift is not one of"],
    [{ config: { plugins: [{ name: "nope" }] } }, "nope is no built-in plugin"],
    [{ config: { plugins: [{ name: "own", module: "own.mjs" }] } }, "own.mjs of own is not in files"],
    [{ recordings: { volume: { emptyDir: {} } } }, "needs a full path in config.recording.directory"],
    [{ files: { "../up.mjs": "" } }, "up.mjs"],
    [{ tls: { existingSecret: "a", issuerRef: { name: "b" } } }, "not both"],
  ])("refuses %j", async (values, message) => {
    await expect(helmTemplate(values)).rejects.toThrow(message);
  });

  test("lints", async () => {
    expect(await helm(["lint", "--strict", CHART])).toContain("0 chart(s) failed");
  });
});
