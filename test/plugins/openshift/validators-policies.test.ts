import { describe, expect, test } from "vitest";
import { readDocuments } from "../../../src/documents/read.ts";
import { faultyFields } from "./validators-support.ts";

const object = (group, kind, content) => ({
  apiVersion: `${group}.openshift.io/v1`,
  kind,
  metadata: { name: "a" },
  ...content,
});

describe("an SCC", () => {
  const any = { type: "RunAsAny" };
  const strategies = { runAsUser: any, seLinuxContext: any, fsGroup: any, supplementalGroups: any };
  const sysctls = (allowedUnsafeSysctls, forbiddenSysctls = []) => ({ allowedUnsafeSysctls, forbiddenSysctls });

  test.each([
    [{ priority: 0, runAsUser: { type: "MustRunAs", uid: 0 } }, []],
    [{ priority: -1, runAsUser: { uid: -1 } }, ["priority", "runAsUser.type", "runAsUser.uid"]],
    [{ seLinuxContext: { type: "MustRunAsRange" }, fsGroup: {} }, ["seLinuxContext.type", "fsGroup.type"]],
    [{ fsGroup: { ...any, ranges: [{ min: 1, max: 1 }, { min: 2 }] } }, ["fsGroup.ranges[1].min"]],
    [
      { supplementalGroups: { ...any, ranges: [{ min: -2, max: -1 }] } },
      ["supplementalGroups.ranges[0].min", "supplementalGroups.ranges[0].max"],
    ],
    [{ requiredDropCapabilities: ["ALL"], allowedCapabilities: ["KILL"] }, []],
    [
      { requiredDropCapabilities: ["KILL"], allowedCapabilities: ["KILL"], defaultAddCapabilities: ["KILL"] },
      ["defaultAddCapabilities", "allowedCapabilities"],
    ],
    [{ requiredDropCapabilities: ["KILL"], allowedCapabilities: ["*"] }, ["requiredDropCapabilities"]],
    [{ defaultAllowPrivilegeEscalation: true }, []],
    [{ defaultAllowPrivilegeEscalation: true, allowPrivilegeEscalation: false }, ["defaultAllowPrivilegeEscalation"]],
    [{ volumes: ["none", "secret"] }, ["volumes"]],
    [{ volumes: ["secret"], allowedFlexVolumes: [{ driver: "a" }] }, ["allowedFlexVolumes"]],
    [{ volumes: ["*"], allowedFlexVolumes: [{ driver: "a" }, {}] }, ["allowedFlexVolumes[1].driver"]],
    [sysctls(["kernel.shm_*", "net.*"], ["kernel.shm", "netx.a"]), []],
    [sysctls(["", "a.*.b", "A", "a/b", "a".repeat(254)]), [0, 1, 2, 3, 4].map((at) => `allowedUnsafeSysctls[${at}]`)],
    [sysctls([], ["*", "a"]), ["forbiddenSysctls"]],
    [sysctls(["a.b", "c*"], ["a.b", "c*"]), ["allowedUnsafeSysctls[0]", "allowedUnsafeSysctls[1]"]],
    [sysctls(["a.b*"], ["*"]), ["allowedUnsafeSysctls[0]"]],
    [sysctls(["a*"], ["a", "a.b*", "b"]), ["forbiddenSysctls[0]", "forbiddenSysctls[1]"]],
  ])("with %j", async (content, fields) => {
    const scc = object("security", "SecurityContextConstraints", { ...strategies, ...content });
    expect(await faultyFields(scc)).toEqual(fields);
  });

  test("of the default set passes", async () => {
    const documents = await readDocuments("deploy/openshift/sccs.yaml");
    const sccs = documents.map(({ value }) => value).filter(({ kind }) => kind === "SecurityContextConstraints");
    expect(sccs.length).toBeGreaterThan(0);
    for (const scc of sccs) expect(await faultyFields(scc), scc.metadata.name).toEqual([]);
  });
});

describe("a ClusterResourceQuota", () => {
  const selector = { annotations: { "Example.com/owner": "any text" } };
  const quota = (spec, status?) => object("quota", "ClusterResourceQuota", { spec: { selector, ...spec }, status });
  const terms = (...matchExpressions) => ({ scopeSelector: { matchExpressions } });
  const TERMS = "scopeSelector.matchExpressions";

  test.each([
    [{ labels: { matchExpressions: [{ key: "a", operator: "Exists" }] } }, []],
    [{ annotations: {} }, ["spec.selector"]],
    [{ ...selector, labels: {} }, ["spec.selector.labels"]],
    [{ labels: { matchLabels: { a: "b c" } } }, ["spec.selector.labels.matchLabels"]],
    [{ annotations: { "a b": "" } }, ["spec.selector.annotations"]],
    [{ annotations: { a: "b".repeat(256 * 1024) } }, ["spec.selector.annotations"]],
  ])("with the selector of case %#", async (chosen, fields) => {
    expect(await faultyFields(quota({ selector: chosen }))).toEqual(fields);
  });

  test.each([
    [
      { hard: { pods: 1, cpu: "0.5", "count/jobs.batch": "1k", "requests.a.io/gpu": "1.5", "hugepages-2Mi": "1Gi" } },
      [],
    ],
    [{ hard: { storage: 1, constructor: 1, "a/b/c": 1 } }, ["hard[storage]", "hard[constructor]", "hard[a/b/c]"]],
    [
      { hard: { cpu: "-1m", memory: "lots", pods: "1.5", "a.io/gpu": "100m" } },
      ["hard[cpu]", "hard[memory]", "hard[pods]", "hard[a.io/gpu]"],
    ],
    [{ hard: { pods: 1, "a.io/gpu": 1 }, scopes: ["BestEffort", "Terminating"] }, []],
    [
      { hard: { "requests.storage": 1 }, scopes: ["VolumeAttributesClass", "PriorityClass", "Mine"] },
      ["scopes[1]", "scopes[2]"],
    ],
    [{ scopes: ["BestEffort", "NotBestEffort"] }, ["scopes"]],
    [terms({ scopeName: "PriorityClass", operator: "NotIn", values: ["high"] }), []],
    [terms({ scopeName: "PriorityClass", operator: "In" }), [`${TERMS}[0].values`]],
    [
      terms(
        { scopeName: "Terminating", operator: "DoesNotExist" },
        { scopeName: "NotTerminating", operator: "Exists" },
      ),
      [`${TERMS}[0].operator`, TERMS],
    ],
  ])("with the quota %j", async (spec, fields) => {
    expect(await faultyFields(quota({ quota: spec }))).toEqual(fields.map((field) => `spec.quota.${field}`));
  });

  test("is judged whole on a status update", async () => {
    const used = { pods: "-1" };
    const updated = quota({ selector: {} }, { total: { used }, namespaces: [{ namespace: "shop", status: { used } }] });
    expect(await faultyFields(updated, { oldObject: updated, subResource: "status" })).toEqual([
      "spec.selector",
      "status.total.used[pods]",
      "status.namespaces[shop].status.used[pods]",
    ]);
  });
});

test.each([
  [{ userrestriction: { groups: ["a"] }, grouprestriction: null }, []],
  [{ grouprestriction: { labels: [{}] } }, []],
  [{ serviceaccountrestriction: { namespaces: ["a"] } }, []],
  [{}, ["spec.userrestriction"]],
  [{ userrestriction: { users: [] } }, ["spec.userrestriction.users"]],
  [
    { grouprestriction: {}, serviceaccountrestriction: {} },
    [
      "spec.grouprestriction.groups",
      "spec.serviceaccountrestriction",
      "spec.serviceaccountrestriction.serviceaccounts",
    ],
  ],
  [{ userrestriction: { labels: [{}, { matchLabels: { "": "" } }] } }, ["spec.userrestriction.labels[1].matchLabels"]],
  [{ grouprestriction: { labels: [{ matchLabels: { "": "" } }] } }, ["spec.grouprestriction.labels[0].matchLabels"]],
])("a RoleBindingRestriction with %j", async (spec, fields) => {
  expect(await faultyFields(object("authorization", "RoleBindingRestriction", { spec }))).toEqual(fields);
});
