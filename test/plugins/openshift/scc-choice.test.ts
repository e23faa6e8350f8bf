import { describe, expect, test } from "vitest";
import { admin, grant, namespaceOf, podOf, reviewer, sccOf, shop, standard, underScc } from "./scc-support.ts";

const CHOSEN = "openshift.io/scc";
const REQUIRED = "openshift.io/required-scc";
const privileged = { securityContext: { privileged: true } };
const root = { securityContext: { runAsUser: 0 } };
const remapped = podOf({ hostUsers: false, securityContext: { runAsUser: 1000 } });
const chosen = ({ object }) => object.metadata.annotations[CHOSEN];
const refusal = (text) => ({ allowed: false, code: 403, message: expect.stringContaining(text) });

const review = await reviewer([...standard, shop, grant("anyuid", "db")]);

describe("choice", () => {
  test.each([
    ["restricted-v2", "user", podOf()],
    ["restricted-v3", "user", remapped],
    ["anyuid", "serviceaccount", podOf({ serviceAccountName: "db" })],
    ["restricted-v2", "user", podOf({ serviceAccountName: "db" }, {}, { [REQUIRED]: "restricted-v2" })],
  ])("gives %s through the %s", async (name, subject, pod) => {
    expect((await review("mutate", pod)).object.metadata.annotations).toMatchObject({
      [CHOSEN]: name,
      "security.openshift.io/validated-scc-subject-type": subject,
    });
  });

  test("a grant holds in its own namespace only", async () => {
    const elsewhere = await reviewer([...standard, shop, grant("anyuid", "db", "billing")]);
    expect(await elsewhere("mutate", podOf({ serviceAccountName: "db" }, root))).toMatchObject(refusal("runAsUser"));
  });

  test.each([
    ["priority", { priority: 1, allowPrivilegedContainer: true }, {}, "a"],
    ["privilege", { allowPrivilegedContainer: true }, { allowHostPorts: true, allowHostNetwork: true }, "b"],
    ["host ports", { allowHostPorts: true }, { allowHostNetwork: true, allowHostDirVolumePlugin: true }, "b"],
    ["volumes", { volumes: ["nfs"], runAsUser: { type: "MustRunAsRange" } }, { volumes: ["secret"] }, "b"],
    ["capabilities", { requiredDropCapabilities: ["A", "B"] }, { requiredDropCapabilities: ["all"] }, "b"],
    ["name", {}, {}, "a"],
  ])("orders by %s", async (_name, a, b, first) => {
    const ranked = await reviewer([...standard, shop, sccOf("b", b), sccOf("a", a)]);
    expect(chosen(await ranked("mutate", podOf(), { userInfo: { username: "dana" } }))).toBe(first);
  });

  test("a refusal has advice for each granted SCC", async () => {
    const { message } = await review("mutate", podOf({}, privileged));
    expect(message).toContain("For restricted-v2: spec.containers[0].securityContext.privileged must be false.");
    expect(message).toContain("For restricted-v3: spec.hostUsers must be set to false, ");
    expect(message).toContain("It would fit privileged");
  });

  test("the audit log has the SCC chosen and those passed over", async () => {
    const { object, auditAnnotations } = await review("mutate", remapped);
    expect(auditAnnotations).toEqual({ "scc-denied": "anyuid", "scc-too-restrictive": "restricted-v2" });
    expect((await review("validate", object)).auditAnnotations).toEqual({ "scc-chosen": "restricted-v3" });
  });

  test("a refusal stays short for a huge pod", async () => {
    const containers = Array.from({ length: 500 }, (_, at) => ({ name: `c${at}`, ...privileged }));
    expect((await review("mutate", podOf({ containers }))).message).toContain("and 450 more");
  });

  test("a required SCC must exist and be granted", async () => {
    expect(await review("mutate", podOf({}, {}, { [REQUIRED]: "gone" }))).toMatchObject(refusal('"gone"'));
    expect(await review("mutate", podOf({}, {}, { [REQUIRED]: "anyuid" }))).toMatchObject(refusal("not granted"));
  });

  test("Windows pods get no defaults", async () => {
    const pod = podOf({ os: { name: "windows" }, hostNetwork: true });
    expect((await review("mutate", pod)).object).toEqual(pod);
  });
});

describe("validation", () => {
  test.each([
    ["allowPrivilegedContainer", {}, { securityContext: { windowsOptions: { hostProcess: true } } }],
    ["allowHostNetwork", { hostNetwork: true }, {}],
    ["allowHostPorts", {}, { ports: [{ hostPort: 80 }] }],
    ["allowHostDirVolumePlugin", { volumes: [{ name: "disk", hostPath: { path: "C:" } }] }, {}],
  ])("a Windows pod needs a grant of %s", async (name, spec, container) => {
    const pod = podOf({ os: { name: "windows" }, ...spec }, container);
    expect(await review("validate", pod)).toMatchObject(refusal(name));
    expect((await review("validate", pod, { userInfo: admin })).allowed).toBe(true);
  });

  test("does not trust the annotation", async () => {
    const pod = podOf({}, privileged, { [CHOSEN]: "privileged" });
    expect(await review("validate", pod)).toMatchObject(refusal("privileged must be false"));
    expect((await review("validate", pod, { userInfo: admin })).allowed).toBe(true);
  });

  test("refuses a sidecar that got no defaults", async () => {
    const { object } = await review("mutate", podOf());
    object.spec.containers.push({ name: "sidecar" });
    const advice = "spec.containers[1].securityContext.runAsUser must be set to 5000";
    expect(await review("validate", object)).toMatchObject(refusal(advice));
  });

  test("refuses a pod marked with another SCC than it requires", async () => {
    const { object } = await review("mutate", podOf({}, {}, { [REQUIRED]: "restricted-v2" }));
    object.metadata.annotations[CHOSEN] = "anyuid";
    expect(await review("validate", object)).toMatchObject(refusal(CHOSEN));
  });
});

describe("updates", () => {
  const update = (oldObject, change, subResource?) => {
    const pod = structuredClone(oldObject);
    change(pod);
    return review("mutate", pod, { operation: "UPDATE", oldObject, subResource });
  };
  const forbidden = podOf({}, { ...privileged, resources: { limits: { memory: "1Gi" } } });

  test.each([
    ["finalizers", true, (pod) => (pod.metadata.finalizers = ["example.com/hold"])],
    ["the network annotation", true, (pod) => (pod.metadata.annotations = { "k8s.ovn.org/pod-networks": "{}" })],
    ["a quantity's spelling", true, (pod) => (pod.spec.containers[0].resources.limits.memory = "1073741824")],
    ["a quantity", false, (pod) => (pod.spec.containers[0].resources.limits.memory = "1G")],
    ["a label", false, (pod) => (pod.metadata.labels = { constructor: "" })],
    ["an image", false, (pod) => (pod.spec.containers[0].image = "other")],
  ])("of %s in a pod beyond the user's SCCs: allowed is %s", async (_name, allowed, change) => {
    expect((await update(forbidden, change)).allowed).toBe(allowed);
  });

  test("cannot change the required SCC", async () => {
    const { object } = await review("mutate", podOf());
    const answer = await update(object, (pod) => (pod.metadata.annotations[REQUIRED] = "restricted-v2"));
    expect(answer).toMatchObject(refusal(REQUIRED));
  });

  test("default ephemeral containers, and nothing else", async () => {
    const debug = (pod) => (pod.spec.ephemeralContainers = [{ name: "debug" }]);
    const { object } = await review("mutate", podOf());
    const answer = await update(object, debug, "ephemeralcontainers");
    expect(answer.object.spec.ephemeralContainers[0].securityContext.runAsUser).toBe(5000);
    expect(await update(object, debug)).toMatchObject(refusal("spec.ephemeralContainers[0]"));
    expect(await update(podOf(), debug, "ephemeralcontainers")).toMatchObject(refusal("spec.containers[0]"));
  });
});

describe.concurrent("a cluster that cannot judge", () => {
  const malformed = namespaceOf({ ...shop.metadata.annotations, "openshift.io/sa.scc.uid-range": "lots" });

  test.each([
    ["hostaccess", [...standard.filter(({ metadata }) => metadata.name !== "hostaccess"), shop]],
    ["openshift.io/sa.scc.mcs", [...standard, namespaceOf({ "openshift.io/sa.scc.uid-range": "1/1" })]],
    ['namespace "shop" does not exist', standard],
    ["openshift.io/sa.scc.uid-range of namespace shop", [...standard, malformed]],
    [
      "broken cannot be applied: runAsUser.uid",
      [...standard, shop, sccOf("broken", { runAsUser: { type: "MustRunAs" } })],
    ],
    ["broken cannot be applied: volumes must be", [...standard, shop, sccOf("broken", { volumes: "*" })]],
  ])("refuses even an administrator, naming %s", { timeout: 20_000 }, async (cause, state) => {
    expect(await (await reviewer(state))("mutate", podOf(), { userInfo: admin })).toMatchObject(refusal(cause));
  });

  test("an SCC with an unknown strategy refuses pods, unless they require another", async () => {
    const broken = await underScc({ fsGroup: { type: "Sometimes" } });
    expect(await broken("mutate", podOf())).toMatchObject(refusal("fsGroup.type"));
    expect(chosen(await broken("mutate", podOf({}, {}, { [REQUIRED]: "anyuid" }), { userInfo: admin }))).toBe("anyuid");
  });
});
