import { describe, expect, test } from "vitest";
import { createJudge } from "../../support/judge.ts";
import { namespace } from "../../support/plugins.ts";
import { grantTo } from "../../support/rbac.ts";
import { container, podIn, QUOTA, quotaOver } from "./quota-support.ts";

const shop = namespace("shop", { labels: { team: "red" }, annotations: { owner: "ann" } });

function counted(hard, used = {}, more = {}, name = "budget") {
  const zeros = Object.fromEntries(Object.keys(hard).map((key) => [key, "0"]));
  return { ...quotaOver("red", hard, more, name), status: { total: { hard, used: { ...zeros, ...used } } } };
}

const judgeOver = (...quotas) => createJudge({ plugins: [{ name: QUOTA }], state: [shop, ...quotas] });
const verdict = async (quota, input) => (await judgeOver(quota)).validate(input);
const web = (spec = {}) => podIn("shop", "web", spec);
const thing = (apiVersion, kind, more = {}) => ({
  apiVersion,
  kind,
  metadata: { name: "it", namespace: "shop" },
  ...more,
});
const stored = (object) => ({ ...object, metadata: { ...object.metadata, resourceVersion: "1" } });
const service = (spec) => thing("v1", "Service", { spec });
const claim = (storage, more = {}) =>
  thing("v1", "PersistentVolumeClaim", { spec: { resources: { requests: { storage } }, ...more } });
const cpu = (amount, more?) => container({ cpu: amount }, undefined, more);

describe("charges", () => {
  const sidecar = cpu("200m", { restartPolicy: "Always" });
  const gold = "gold.storageclass.storage.k8s.io/requests.storage";
  const balancer = { type: "LoadBalancer", ports: [{ nodePort: 30000 }, {}] };
  test.each([
    ["containers add up", "cpu", "300m", web({ containers: [cpu("100m"), cpu("0.2")] })],
    [
      "an init container counts if it is larger",
      "cpu",
      "2",
      web({ containers: [cpu("1")], initContainers: [cpu("2")] }),
    ],
    ["a sidecar runs beside containers", "cpu", "1200m", web({ containers: [cpu("1")], initContainers: [sidecar] })],
    [
      "a sidecar runs beside later init containers",
      "cpu",
      "2200m",
      web({ containers: [cpu("1")], initContainers: [sidecar, cpu("2")] }),
    ],
    ["overhead", "requests.cpu", "1100m", web({ containers: [cpu("1")], overhead: { cpu: "100m" } })],
    ["the pod's own resources", "cpu", "3", web({ resources: { requests: { cpu: "3" } } })],
    ["limits", "limits.memory", "1Gi", web({ containers: [container({}, { memory: "1024Mi" })] })],
    ["huge pages", "hugepages-2Mi", "4Mi", web({ containers: [container({ "hugepages-2Mi": "4Mi" })] })],
    [
      "an extended resource",
      "requests.example.com/gpu",
      "2",
      web({ containers: [container({ "example.com/gpu": 2 })] }),
    ],
    ["node ports", "services.nodeports", "2", service(balancer)],
    [
      "only named node ports",
      "services.nodeports",
      "1",
      service({ ...balancer, allocateLoadBalancerNodePorts: false }),
    ],
    ["a load balancer", "services.loadbalancers", "1", service(balancer)],
    ["storage, in whole bytes", "requests.storage", "2", claim("1100m")],
    ["a storage class", gold, "5Gi", claim("5Gi", { storageClassName: "gold" })],
    ["a standard count", "secrets", "1", thing("v1", "Secret")],
    ["any other count", "count/roles.rbac.authorization.k8s.io", "1", thing("rbac.authorization.k8s.io/v1", "Role")],
  ])("%s", async (_, name, amount, object) => {
    const { writes } = await verdict(counted({ [name]: "1Ti" }), { object });
    expect(writes).toHaveLength(1);
    const { total, namespaces, reservations } = writes[0].object.status;
    expect([total.used, namespaces[0].status.used, reservations[0].usage]).toEqual(Array(3).fill({ [name]: amount }));
  });

  test("an update pays for its growth alone, and one that shrinks passes an overdrawn quota", async () => {
    const judge = await judgeOver(counted({ "requests.storage": "10Gi" }, { "requests.storage": "8Gi" }));
    const grow = (to) => judge.validate({ object: claim(to), oldObject: stored(claim("5Gi")) });
    expect((await grow("7Gi")).writes[0].object.status.total.used).toEqual({ "requests.storage": "10Gi" });
    expect((await grow("7169Mi")).code).toBe(403);
    const overdrawn = counted({ "requests.storage": "1" }, { "requests.storage": "8Gi" });
    const shrink = { object: claim("4Gi"), oldObject: stored(claim("5Gi")) };
    expect(await verdict(overdrawn, shrink)).toMatchObject({ allowed: true, writes: [] });
  });

  test("a resize pays for its growth", async () => {
    const judge = await judgeOver(counted({ cpu: "1" }, { cpu: "500m" }));
    const sized = (amount) => web({ containers: [cpu(amount)] });
    const resize = (to) =>
      judge.validate({ object: sized(to), oldObject: stored(sized("200m")), subResource: "resize" });
    expect((await resize("700m")).writes[0].object.status.total.used).toEqual({ cpu: "1" });
    expect((await resize("701m")).code).toBe(403);
  });

  test("a sidecar that is yet to shrink counts with what it holds", async () => {
    const pod = web({ containers: [cpu("1")], initContainers: [{ ...sidecar, name: "side" }] });
    const object = { ...pod, status: { initContainerStatuses: [cpu("2", { name: "side" })] } };
    expect((await verdict(counted({ cpu: "9" }), { object })).writes[0].object.status.total.used).toEqual({ cpu: "3" });
  });

  test("an update that is reviewed again is not charged again", async () => {
    const update = { object: claim("7Gi"), oldObject: stored(claim("5Gi")) };
    const first = await verdict(counted({ "requests.storage": "10Gi" }, { "requests.storage": "8Gi" }), update);
    const { status } = (await verdict(first.writes[0].object, update)).writes[0].object;
    expect([status.total.used, status.reservations.length]).toEqual([{ "requests.storage": "10Gi" }, 1]);
  });

  test("a dry run is judged and reserves nothing", async () => {
    const dry = { object: web(), dryRun: true };
    expect(await verdict(counted({ pods: 1 }), dry)).toMatchObject({ allowed: true, writes: [] });
    expect((await verdict(counted({ pods: 0 }), dry)).code).toBe(403);
  });

  test("nothing is reserved unless every quota has room", async () => {
    const judge = await judgeOver(counted({ pods: 1 }, {}, {}, "a"), counted({ pods: 0 }, {}, {}, "b"));
    expect(await judge.validate({ object: web() })).toMatchObject({ code: 403, writes: [] });
  });
});

describe("refusals", () => {
  test("amounts past 2^53 are exact", async () => {
    const judge = await judgeOver(counted({ memory: "9007199254740993" }, { memory: "9007199254740992" }));
    const ask = (memory) => judge.validate({ object: web({ containers: [container({ memory })] }) });
    expect((await ask("1")).allowed).toBe(true);
    expect((await ask("1001m")).message).toMatch(/budget .* memory: 1001m requested/);
  });

  test.each([
    ["an unstated limit", counted({ "limits.cpu": 9 }), web(), 403, /limits\.cpu, which is missing in app/],
    ["no count", counted({ pods: 9 }, { pods: undefined }), web(), 403, /no count yet of pods/],
    ["a negative amount", counted({ cpu: 9 }), web({ containers: [cpu("-1")] }), 403, /negative/],
    ["a malformed amount", counted({ cpu: 9 }), web({ containers: [cpu("lots")] }), 400, /requests\[cpu\]: "lots"/],
    ["a wrong type", counted({ pods: 9 }), web({ containers: 1 }), 400, /spec\.containers must be a list/],
    ["an unknown namespace", counted({ pods: 9 }), podIn("nowhere", "web"), 500, /nowhere/],
  ])("%s", async (_, quota, object, code, message) => {
    expect(await verdict(quota, { object })).toMatchObject({ code, message: expect.stringMatching(message) });
  });
});

describe("reach", () => {
  const priority = (operator, values?) => ({
    scopeSelector: { matchExpressions: [{ scopeName: "PriorityClass", operator, values }] },
  });
  const [plain, timed, sized] = [web(), web({ activeDeadlineSeconds: 5 }), web({ containers: [cpu("1")] })];
  const high = web({ priorityClassName: "high" });
  const term = { podAffinityTerm: { namespaceSelector: {} } };
  const roaming = web({ affinity: { podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [term] } } });
  test.each([
    [{ scopes: ["Terminating"] }, timed, plain],
    [{ scopes: ["NotTerminating"] }, plain, timed],
    [{ scopes: ["BestEffort"] }, plain, sized],
    [{ scopes: ["NotBestEffort"] }, sized, plain],
    [{ scopes: ["CrossNamespacePodAffinity"] }, roaming, plain],
    [{ scopes: ["PriorityClass"] }, high, plain],
    [priority("In", ["high"]), high, plain],
    [priority("NotIn", ["high"]), plain, high],
    [priority("DoesNotExist"), plain, high],
    [{ scopes: ["VolumeAttributesClass"] }, claim("1", { volumeAttributesClassName: "fast" }), claim("1")],
  ])("the scope %j", async (scope, inside, outside) => {
    const judge = await judgeOver(counted({ pods: 0, persistentvolumeclaims: 0 }, {}, scope));
    expect((await judge.validate({ object: inside })).code).toBe(403);
    expect((await judge.validate({ object: outside })).allowed).toBe(true);
  });

  test("a pod that gains a deadline is charged to the scope that it enters", async () => {
    const full = counted({ pods: 0 }, {}, { scopes: ["Terminating"] });
    expect((await verdict(full, { object: timed, oldObject: stored(plain) })).code).toBe(403);
    expect((await verdict(full, { object: timed, oldObject: stored(timed) })).allowed).toBe(true);
  });

  test.each([
    [{ labels: {} }, true],
    [{ annotations: { owner: "ann" } }, true],
    [{ labels: { matchLabels: { team: "red" } }, annotations: { owner: "bob" } }, false],
    [{ labels: { matchExpressions: [{ key: "team", operator: "NotIn", values: ["red"] }] } }, false],
    [{ labels: { matchExpressions: [{ key: "team", operator: "NotIn" }] } }, false],
  ])("the selector %j selects: %s", async (selector, selected) => {
    const quota = counted({ pods: 0 });
    quota.spec.selector = selector;
    expect((await verdict(quota, { object: web() })).allowed).toBe(!selected);
  });

  test("only the kinds that a quota names are registered, and never events or access reviews", async () => {
    const ignored = [
      "count/events",
      "count/localsubjectaccessreviews.authorization.k8s.io",
      "count/*",
      "count/pods/exec",
    ];
    const names = ["cpu", "services.nodeports", "count/jobs.batch", ...ignored];
    const judge = await judgeOver(counted(Object.fromEntries(names.map((name) => [name, 0]))));
    const [{ plugin, scope }] = judge.links;
    expect(
      plugin
        .narrowRules(scope.cluster)
        .map((it) => `${it.apiGroups.join()}/${it.resources.join()} ${it.operations.join()}`),
    ).toEqual([
      "batch/jobs CREATE",
      "/pods CREATE",
      "/services CREATE,UPDATE",
      "/pods/resize UPDATE",
      "/namespaces,namespaces/status,namespaces/finalize UPDATE",
    ]);
    expect((await judge.validate({ object: thing("v1", "Event") })).allowed).toBe(true);
  });
});

test("a namespace leaves a quota only by the hand of one who may update the quota", async () => {
  const right = { apiGroups: ["quota.openshift.io"], resources: ["clusterresourcequotas"], verbs: ["update"] };
  const judge = await judgeOver(counted({ pods: 1 }), ...grantTo("sam", right));
  const relabel = (labels, more = {}) =>
    judge.validate({ object: namespace("shop", { labels }), oldObject: shop, ...more });
  expect((await relabel({ team: "red", tier: "web" })).allowed).toBe(true);
  for (const subResource of [undefined, "status"]) {
    expect((await relabel({ team: "blue" }, { subResource })).message).toContain("leave the cluster quota budget");
  }
  expect((await relabel({}, { user: "sam" })).allowed).toBe(true);
});

test("the config decides which kinds are watched, and a wrong one names its key", async () => {
  const start = (config) => createJudge({ plugins: [{ name: QUOTA, config }] });
  const judge = await start({
    countSecrets: false,
    countedKinds: [{ apiVersion: "batch/v1", kind: "Job", resource: "jobs" }],
  });
  const watched = Object.values(judge.links[0].plugin.reads).map(({ resource }) => resource);
  expect([watched.includes("jobs"), watched.includes("secrets")]).toEqual([true, false]);
  await expect(start({ countedKinds: [{ apiVersion: "v1", kind: "Pod", resource: "*" }] })).rejects.toThrow(
    /countedKinds\[0\]\.resource/,
  );
});
