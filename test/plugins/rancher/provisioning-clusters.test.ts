import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import plugin from "../../../src/plugins/rancher/provisioning-clusters/plugin.ts";
import { createTester } from "../../../src/simulator/testing/index.ts";
import {
  CREATOR,
  expectVerdict,
  grant,
  judgeOf,
  managed,
  NO_CREATOR,
  provisioned,
  secret,
  template,
  TEMPLATE_NAME,
} from "./cluster-support.ts";

const SECRET = "web-admission-configuration-psact";
const FLAG = "admission-control-config-file=/etc/rancher/k3s/config/rancher-psact.yaml";
const TEXT = `apiVersion: apiserver.config.k8s.io/v1
kind: AdmissionConfiguration
plugins:
- configuration:
    apiVersion: pod-security.admission.config.k8s.io/v1
    defaults:
      enforce: baseline
    exemptions:
      namespaces:
      - tools
      - "2048"
    kind: PodSecurityConfiguration
  name: PodSecurity
  path: ""
`;

const state = [
  template("mild", {
    defaults: { enforce: "baseline", warn: "" },
    exemptions: { namespaces: ["tools", "2048"], usernames: [] },
  }),
  managed("Cluster")("c-12345"),
  secret("backups"),
  secret("shared", { metadata: { namespace: "cattle-global-data" } }),
  ...grant("alice", { apiGroups: [""], resources: ["secrets"], resourceNames: ["mine"], verbs: ["get"] }),
];
const judge = await judgeOf("provisioning-clusters", state);
const holding = (text, owner = "web") =>
  secret(SECRET, {
    metadata: { annotations: { "rke.cattle.io/object-authorized-for-clusters": owner } },
    data: { "admission-config-psact": btoa(text) },
  });
const reconcile = async (...objects) => (await createTester({ plugin, state: [...state, ...objects] })).reconcile();

const cluster = (spec = {}, metadata = {}) =>
  provisioned("web", {
    metadata: { annotations: { [CREATOR]: "alice" }, ...metadata },
    spec: { kubernetesVersion: "v1.32.1+k3s1", rkeConfig: {}, ...spec },
  });
const withArgs = (args, spec = {}) =>
  cluster({ rkeConfig: { machineGlobalConfig: { "kube-apiserver-arg": args } }, ...spec });
const wired = async () => (await judge.mutate({ object: withArgs("v=2", { [TEMPLATE_NAME]: "mild" }) })).object;

describe("the Pod Security template", () => {
  test("is wired in by a file and a flag, and its Secret follows the stored cluster", async () => {
    const { object, writes } = await judge.mutate({ object: withArgs([" v=2 ", 7], { [TEMPLATE_NAME]: "mild" }) });
    expect(writes).toEqual([]);
    expect(await reconcile(object)).toMatchObject([
      { verb: "create", name: SECRET, namespace: "fleet", object: { data: holding(TEXT).data } },
    ]);
    expect(object.spec.rkeConfig.machineGlobalConfig["kube-apiserver-arg"]).toEqual([FLAG, "v=2", "7"]);
    const hash = createHash("sha256").update(TEXT).digest("base64");
    expect(object.spec.rkeConfig.machineSelectorFiles).toMatchObject([
      { fileSources: [{ secret: { name: SECRET, items: [{ hash }] } }] },
    ]);
  });

  test("a second pass changes and writes nothing, however zero values are spelled", async () => {
    const object = await wired();
    object.spec.rkeConfig.machineSelectorFiles[0].fileSources[0].configMap = { name: "" };
    const { patch } = await judge.mutate({ object, oldObject: object });
    expect([patch ?? [], await reconcile(object, holding(TEXT))]).toEqual([[], []]);
    await expectVerdict(judge.validate({ object }));
  });

  test("an edited Secret is put back", async () => {
    expect(await reconcile(await wired(), holding("lax"))).toMatchObject([
      { verb: "update", object: { data: holding(TEXT).data } },
    ]);
  });

  test("an edited template leaves the Secret as the cluster's hash has it", async () => {
    const object = await wired();
    const edited = [template("mild", { defaults: { enforce: "privileged" } }), object, holding(TEXT)];
    expect(await (await createTester({ plugin, state: edited })).reconcile()).toEqual([]);
  });

  test("dropping it removes what it left, and no Secret of another's", async () => {
    const oldObject = await wired();
    const dropped = cluster({ ...oldObject.spec, [TEMPLATE_NAME]: "" });
    const { object, writes } = await judge.mutate({ object: dropped, oldObject });
    expect([object.spec.rkeConfig, writes]).toEqual([{ machineGlobalConfig: { "kube-apiserver-arg": ["v=2"] } }, []]);
    expect(await reconcile(object, holding(TEXT))).toMatchObject([{ verb: "delete", name: SECRET }]);
    expect(await reconcile(object, holding(TEXT, "other"))).toEqual([]);
    await expectVerdict(judge.validate({ object: dropped }), "machineSelectorFiles", 500);
    await expectVerdict(judge.validate({ object: withArgs(FLAG) }), "kube-apiserver-arg", 500);
  });

  test("the validator needs the flag, and the template's hash", async () => {
    const [flagless, stale] = [await wired(), await wired()];
    flagless.spec.rkeConfig.machineGlobalConfig = {};
    await expectVerdict(judge.validate({ object: flagless }), FLAG, 500);
    stale.spec.rkeConfig.machineSelectorFiles[0].fileSources[0].secret.items[0].hash = "old";
    await expectVerdict(judge.validate({ object: stale }), "machineSelectorFiles", 500);
  });

  test("a dry run is left alone, writes nothing, and gets the real verdict", async () => {
    const input = (name) => ({ object: cluster({ [TEMPLATE_NAME]: name }, { annotations: {} }), dryRun: true });
    const [mutated, validated] = [await judge.mutate(input("mild")), await judge.validate(input("mild"))];
    expect([mutated.patch ?? [], mutated.writes, validated.writes, validated.allowed]).toEqual([[], [], [], true]);
    await expectVerdict(judge.validate(input("gone")), "gone");
  });
});

test.each([
  [cluster({ [TEMPLATE_NAME]: "gone" }), "gone", 400],
  [cluster({ [TEMPLATE_NAME]: "gone", kubernetesVersion: "v1.22.9+k3s1" })],
  [cluster({ [TEMPLATE_NAME]: "mild" }, { name: undefined, generateName: "web-" }), "metadata.name", 500],
  [cluster({ kubernetesVersion: "1.32.1" }), "spec.kubernetesVersion", 500],
  [withArgs([])],
  [withArgs(true), "kube-apiserver-arg", 500],
  [cluster({ rkeConfig: { machinePools: [{ nodeStartupTimeout: "1d" }] } }), "machinePools[0].nodeStartupTimeout", 500],
  [
    cluster({ fleetAgentDeploymentCustomization: { overrideResourceRequirements: { limits: { memory: "1GB" } } } }),
    "limits[memory]",
    500,
  ],
])("mutation %#", (object, mention?, code?) => expectVerdict(judge.mutate({ object }), mention, code));

test("the creator is recorded unless the cluster opts out", async () => {
  const stamped = async (annotations) =>
    (await judge.mutate({ object: cluster({}, { annotations }), user: "bo" })).object.metadata.annotations;
  expect(await stamped({ [CREATOR]: "root" })).toEqual({ [CREATOR]: "bo" });
  expect(await stamped({ [NO_CREATOR]: "" })).toEqual({ [NO_CREATOR]: "" });
});

test("a pool's schema is restored unless dropping it is allowed", async () => {
  const pools = (machinePools, annotations = {}) => cluster({ rkeConfig: { machinePools } }, { annotations });
  const after = async (object, oldObject = pools([{ name: "a", dynamicSchemaSpec: "{}" }])) =>
    (await judge.mutate({ object, oldObject })).object.spec.rkeConfig.machinePools;
  expect(await after(pools([{ name: "b" }, { name: "a" }]))).toEqual([
    { name: "b" },
    { name: "a", dynamicSchemaSpec: "{}" },
  ]);
  expect(await after(pools([{ name: "a" }], { "provisioning.cattle.io/allow-dynamic-schema-drop": "true" }))).toEqual([
    { name: "a" },
  ]);
  await expectVerdict(judge.mutate({ object: pools([{ name: "a" }]), oldObject: cluster({ rkeConfig: null }) }));
});

const directories = (dataDirectories, agentEnvVars = []) => cluster({ rkeConfig: { dataDirectories }, agentEnvVars });
const legacy = (value) => [{ name: "CATTLE_AGENT_VAR_DIR", value }];
const noProxy = (value) => cluster({ agentEnvVars: [{ name: "No_Proxy", value }] });
const s3 = (cloudCredentialName) => cluster({ rkeConfig: { etcd: { s3: { cloudCredentialName } } } });
const affinity = (overrideAffinity) => cluster({ clusterAgentDeploymentCustomization: { overrideAffinity } });
const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";

test.each([
  [cluster({}, { name: "local", namespace: "fleet-local" })],
  [cluster({}, { name: "local" }), "metadata.name", 422],
  [cluster({}, { name: "c-12345" })],
  [cluster({}, { name: "c-54321" }), "reserved", 422],
  [cluster({}, { name: "a.b" }), "metadata.name", 422],
  [cluster({}, { name: "a".repeat(64) }), "metadata.name", 422],
  [cluster({ rkeConfig: { machinePools: [{ name: "é".repeat(32) }] } }), "machinePools[0].name", 422],
  [cluster({}, { annotations: { [CREATOR]: "bo" } }), CREATOR, 422],
  [cluster({}, { annotations: { [CREATOR]: "alice", [NO_CREATOR]: "" } }), NO_CREATOR, 422],
  [cluster({ localClusterAuthEndpoint: { enabled: true, caCerts: "pem" } }), "fqdn", 422],
  [
    cluster({ fleetAgentDeploymentCustomization: { appendTolerations: [{ key: "ok" }, { key: "-" }] } }),
    "appendTolerations[1]",
    422,
  ],
  [
    affinity({ nodeAffinity: { [REQUIRED]: { nodeSelectorTerms: [{ matchFields: [{}] }] } } }),
    "matchFields[0].key",
    422,
  ],
  [
    affinity({ podAntiAffinity: { [REQUIRED]: [{ namespaceSelector: { matchLabels: { a: "!" } } }] } }),
    "[0].namespaceSelector",
    422,
  ],
  [cluster({ cloudCredentialSecretName: "cattle-global-data: mine" })],
  [cluster({ cloudCredentialSecretName: "other:mine" }), "fleet/other:mine", 401],
  [noProxy("a, b"), "NO_PROXY"],
  [directories({ k8sDistro: "/data", provisioning: "/data/a/b" })],
  [directories({ k8sDistro: "/data", provisioning: "/data/a" }), "directly"],
  [directories({ k8sDistro: "/data", systemAgent: "/data" }), "equal"],
  [directories({ k8sDistro: "data" }), "absolute"],
  [directories({ k8sDistro: "/data/" }), "clean"],
  [directories({ k8sDistro: "/$HOME" }), "shell"],
  [directories({}, legacy("")), "CATTLE_AGENT_VAR_DIR"],
  [
    cluster({ clusterAgentDeploymentCustomization: { schedulingCustomization: { priorityClass: {} } } }),
    "Feature",
    500,
  ],
  [s3("backups")],
  [s3("cattle-global-data:shared")],
  [s3("shared"), "fleet/shared"],
])("creation %#", (object, mention?, code?) => expectVerdict(judge.validate({ object }), mention, code));

test.each([
  [cluster(), cluster({ rkeConfig: null }), "removed"],
  [cluster({ rkeConfig: null }), cluster(), "added"],
  [cluster({ rkeConfig: null }, { name: "local" }), cluster({}, { name: "local" })],
  [cluster({ cloudCredentialSecretName: "theirs" }), cluster({ cloudCredentialSecretName: "theirs" })],
  [noProxy("a, b"), noProxy("a, b, c")],
  [s3("gone"), s3("gone")],
  [directories({}), directories({ k8sDistro: "/a" }), "k8sDistro"],
  [directories({ provisioning: "/a" }), directories({}), "provisioning"],
  [directories({}), directories({ systemAgent: "/a" }), "systemAgent"],
  [directories({}), directories({}, legacy("/a")), "may not be added"],
  [directories({}, legacy("/a")), directories({ systemAgent: "/a" })],
  [directories({}, legacy("/a")), directories({ systemAgent: "/b" }), "former value"],
  [directories({}, legacy("/a")), directories({ systemAgent: "/a" }, legacy("/a")), "must be removed"],
  [directories({}, legacy("/a")), directories({}), "may not change"],
])("update %#", (oldObject, object, mention?) => expectVerdict(judge.validate({ object, oldObject }), mention));

test("only the local cluster cannot be deleted", async () => {
  await expectVerdict(judge.validate({ oldObject: cluster() }));
  await expectVerdict(judge.validate({ oldObject: cluster({}, { name: "local" }), name: undefined }), "local");
});

test("an invalid cluster can lose its finalizer, but not change on the way", async () => {
  const dying = (finalizers, kubernetesVersion = "bad") =>
    cluster({ kubernetesVersion }, { deletionTimestamp: "2026-01-01T00:00:00Z", finalizers });
  await expectVerdict(judge.mutate({ oldObject: dying(["a"]), object: dying([]) }));
  await expectVerdict(judge.mutate({ oldObject: dying(["a"]), object: dying([], "worse") }), "kubernetesVersion", 500);
});
