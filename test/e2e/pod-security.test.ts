// Compares the plugin with kube-apiserver's own PodSecurity. POD_SECURITY_PODS and POD_SECURITY_SEED widen the search.
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { checksOf, LATEST } from "../../src/plugins/pod-security/levels.ts";
import { inspectorFor } from "../../src/plugins/pod-security/violations.ts";
import { randomPods } from "../plugins/pod-security/random-pods.ts";
import { startCluster } from "../support/cluster.ts";
import { startGateway } from "../support/gateway.ts";
import { createJudge } from "../support/judge.ts";
import { namespace, pod } from "../support/plugins.ts";

const PODS = randomPods(Number(process.env.POD_SECURITY_PODS ?? 400), Number(process.env.POD_SECURITY_SEED ?? 1));
const TIMEOUT_MS = 60_000 + PODS.length * 200;

/** How the API server's message shows that each check failed. */
const SIGNS = {
  "host-namespaces": /host namespaces \(/,
  "host-ports": /hostPort \(/,
  "host-probes": /probe or lifecycle host \(/,
  "host-process": /hostProcess \(/,
  "host-path": /hostPath volumes \(/,
  privileged: /privileged \(/,
  "proc-mount": /procMount \(/,
  "app-armor": /AppArmor profiles? \(/,
  "se-linux": /seLinuxOptions \(/,
  sysctls: /sysctls \(/,
  "baseline-capabilities": /non-default capabilities \(/,
  "baseline-seccomp": /baseline:latest.*seccompProfile \(/,
  "volume-types": /volume types \(/,
  "restricted-capabilities": /unrestricted capabilities \(/,
  "restricted-seccomp": /restricted:latest.*seccompProfile \(/,
  "privilege-escalation": /allowPrivilegeEscalation != false \(/,
  "run-as-non-root": /runAsNonRoot != true \(/,
  "run-as-user": /runAsUser=0 \(/,
};

let cluster;
let gateway;

const judgeWith = (config) => createJudge({ plugins: [{ name: "pod-security", config }] });
const podsIn = (name) => `/api/v1/namespaces/${name}/pods`;

/** The checks that the API server finds failed. The pod must be valid. */
async function serverFaults(level, object) {
  const { status, body } = await cluster.request("POST", `${podsIn(level)}?dryRun=All`, object);
  if (status === 201) return [];
  expect(body.message, JSON.stringify(object)).toContain("violates PodSecurity");
  const failed = Object.keys(SIGNS).filter((id) => SIGNS[id].test(body.message));
  expect(failed, body.message).not.toEqual([]);
  return failed.sort();
}

async function forEachPod(visit) {
  for (let at = 0; at < PODS.length; at += 16) await Promise.all(PODS.slice(at, at + 16).map(visit));
}

beforeAll(async () => {
  cluster = await startCluster({ args: ["--allow-privileged=true", "--feature-gates=ImageVolume=true"] });
  const enforcing = (name, level) => namespace(name, { labels: { "pod-security.kubernetes.io/enforce": level } });
  await cluster.apply([
    enforcing("baseline", "baseline"),
    enforcing("restricted", "restricted"),
    enforcing("shop", "restricted"),
    namespace("open"),
  ]);
});

afterAll(async () => {
  await gateway?.stop();
  await cluster?.stop();
});

test.each(["baseline", "restricted"])(
  "at %s, random pods fail the same checks as in the API server",
  async (level) => {
    const judge = await judgeWith({ level });
    const inspect = inspectorFor(checksOf(level));
    const outcomes = [];
    await forEachPod(async (object) => {
      const expected = await serverFaults(level, object);
      const found = new Set(inspect(object).map(({ check }) => check));
      expect([...found].sort(), JSON.stringify(object)).toEqual(expected);
      expect((await judge.validate({ object })).allowed).toBe(expected.length === 0);
      outcomes.push(expected.join());
    });

    const passed = outcomes.filter((outcome) => outcome === "").length / PODS.length;
    expect(passed).toBeGreaterThan(0.15);
    expect(passed).toBeLessThan(0.7);
    // Validation ties a host process to the host's network. A privileged container cannot forgo escalation, which
    // restricted asks for.
    const ties = { "host-process": "host-namespaces,host-process" };
    if (level === "restricted") ties.privileged = "privilege-escalation,privileged";
    expect(
      checksOf(level)
        .map(({ id }) => ties[id] ?? id)
        .filter((cause) => !outcomes.includes(cause)),
    ).toEqual([]);
  },
  TIMEOUT_MS,
);

test(
  "namespaces' labels give the API server's verdicts and warnings, at each version that changed a rule",
  async () => {
    const versions = [0, 7, 8, 18, 19, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, LATEST, 99];
    const labelSets = versions.flatMap((minor) => [
      { enforce: "baseline", "enforce-version": `v1.${minor}`, warn: "restricted", "warn-version": `v1.${minor}` },
      { enforce: "restricted", "enforce-version": `v1.${minor}` },
    ]);
    const state = [...labelSets, {}, { warn: "baseline" }, { enforce: "privileged" }].map((labels, at) => {
      const entries = Object.entries(labels).map(([key, value]) => [`pod-security.kubernetes.io/${key}`, value]);
      return namespace(`labelled-${at}`, { labels: Object.fromEntries(entries) });
    });
    await cluster.apply(state);
    const config = { level: "privileged", namespaceLabels: true };
    const judge = await createJudge({ state, plugins: [{ name: "pod-security", config }] });
    const ours = async (object, { metadata }) => {
      const { allowed, warnings = [] } = await judge.validate({ object, namespace: metadata.name });
      return `${allowed} ${warnings.length}`;
    };
    const theirs = async (object, { metadata }) => {
      const { status, headers } = await cluster.request("POST", `${podsIn(metadata.name)}?dryRun=All`, object);
      return `${status === 201} ${Number(String(headers.warning).includes("would violate PodSecurity"))}`;
    };
    const changedAt = new Set();
    await forEachPod(async (object) => {
      const verdicts = await Promise.all(state.map((it) => ours(object, it)));
      // Each namespace is asked where its verdict is not that of the version before it, and now and then besides.
      const asked = state.filter(
        (_, at) =>
          verdicts[at] !== verdicts[at - 2] ||
          verdicts[at] !== (verdicts[at + 2] ?? verdicts[at]) ||
          at % 40 === PODS.indexOf(object) % 40,
      );
      for (const it of asked.filter((_, at) => (at + PODS.indexOf(object)) % 2 === 0)) {
        const at = state.indexOf(it);
        expect(await theirs(object, it), JSON.stringify([it.metadata.labels, object])).toBe(verdicts[at]);
        if (at >= 2 && verdicts[at] !== verdicts[at - 2]) changedAt.add(versions[at >> 1]);
      }
    });
    expect([...changedAt]).toEqual(expect.arrayContaining([8, 19, 22, 23, 25, 34]));
  },
  TIMEOUT_MS,
);

test(
  "repaired pods are valid, and the API server admits those that the plugin does",
  async () => {
    const judge = await judgeWith({ repair: true });
    let rescued = 0;
    await forEachPod(async (original) => {
      const { object, patch } = await judge.mutate({ object: original });
      if (!patch) return;
      const { allowed } = await judge.validate({ object });
      expect((await serverFaults("restricted", object)).length === 0, JSON.stringify(object)).toBe(allowed);
      if (allowed) rescued++;
    });
    expect(rescued).toBeGreaterThan(PODS.length / 20);
  },
  TIMEOUT_MS,
);

test("behind the API server it repairs pods and debug containers, and re-checks a new image", async () => {
  const plain = (name) => pod(name, { metadata: { name } });
  const patch = (path, body) =>
    cluster.request("PATCH", path, body, { contentType: "application/strategic-merge-patch+json" });
  expect(await cluster.request("POST", podsIn("open"), plain("old"))).toMatchObject({ status: 201 });

  const config = { plugins: [{ name: "pod-security", config: { repair: true } }] };
  gateway = await startGateway({ kubeconfig: cluster.kubeconfig, register: true, workers: 1, config });
  const reimage = () =>
    patch(`${podsIn("open")}/old?dryRun=All`, { spec: { containers: [{ name: "app", image: "b" }] } });
  const create = (query) => cluster.request("POST", podsIn("shop") + query, plain("web"));
  await vi.waitUntil(
    async () => (await reimage()).status === 403 && (await create("?dryRun=All")).status === 201,
    60_000,
  );

  expect((await reimage()).body.message).toContain("does not meet the Pod Security level restricted");
  expect(await patch(`${podsIn("open")}/old`, { metadata: { labels: { a: "b" } } })).toMatchObject({ status: 200 });
  expect(String((await create("")).headers.warning)).toContain("pod-security set securityContext.runAsNonRoot");

  const debug = (container) =>
    patch(`${podsIn("shop")}/web/ephemeralcontainers`, {
      spec: { ephemeralContainers: [{ image: "a", ...container }] },
    });
  expect((await debug({ name: "first" })).status).toBe(200);
  const { body } = await debug({ name: "second" });
  const repaired = { securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } } };
  expect(body.spec.ephemeralContainers).toMatchObject([repaired, repaired]);
  expect((await debug({ name: "third", securityContext: { privileged: true } })).status).toBe(403);
}, 120_000);
