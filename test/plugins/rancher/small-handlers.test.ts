import { expect, test } from "vitest";
import { createJudge } from "../../support/judge.ts";
import { CREATOR, expectVerdict, managed, objectOf, provisioned, template, TEMPLATE_NAME } from "./cluster-support.ts";

const judge = await createJudge({
  profiles: ["rancher"],
  plugins: [{ name: "rancher/clusterauthtokens" }],
  state: [
    managed("ClusterProxyConfig", "c-1")("first"),
    managed("Node", "c-1")("m-1", { status: { nodeTemplateSpec: { driver: "oldcloud" } } }),
    objectOf("rke-machine.cattle.io/v1", "NewcloudMachine", "fleet")("worker"),
    managed("Cluster")("c-1", { spec: { [TEMPLATE_NAME]: "inline" } }),
    provisioned("web", { spec: { [TEMPLATE_NAME]: "mounted" } }),
  ],
});

const repo = (spec) => objectOf("catalog.cattle.io/v1", "ClusterRepo")("charts", { spec });
const audit = (spec) => objectOf("auditlog.cattle.io/v1", "AuditPolicy")("policy", { spec });
const redacting = (...paths) => audit({ additionalRedactions: [{ paths }] });
const auth = (fields) =>
  managed("AuthConfig")("dir", { type: "freeIpaConfig", enabled: true, servers: ["dir.example"], ...fields });
const attribute = (fields) => managed("UserAttribute")("u-1", fields);

test.each([
  [repo({ url: "https://charts.example" })],
  [repo({ url: "a", gitRepo: "b" }), "exactly one"],
  [repo({}), "exactly one"],
  [managed("ClusterProxyConfig", "c-2")("second")],
  [managed("ClusterProxyConfig", "c-1")("second"), "first", 409],
  [managed("Token")("t", { lastUsedAt: null })],
  [managed("Token")("t", { lastUsedAt: "" }), "lastUsedAt"],
  [managed("Token")("t", { lastUsedAt: 5 }), "lastUsedAt"],
  [objectOf("cluster.cattle.io/v3", "ClusterAuthToken", "ns")("t", { lastUsedAt: "today" }), "lastUsedAt"],
  [attribute({ lastLogin: "2026-01-01T00:00:00Z", disableAfter: "0", deleteAfter: "1.5h" })],
  [attribute({ lastLogin: "now" }), "lastLogin"],
  [attribute({ disableAfter: "-1s" }), "disableAfter"],
  [attribute({ deleteAfter: "1d" }), "deleteAfter"],
  [audit({ verbosity: { level: 3 }, filters: [{ action: "deny", requestURI: "(?P<v>/v\\d)\\z" }] })],
  [audit({ verbosity: { level: 4 } }), "spec.verbosity.level"],
  [audit({ filters: [{}] }), "spec.filters[0].action"],
  [audit({ filters: [{ action: "allow", requestURI: "(a)\\1" }] }), "spec.filters[0].requestURI"],
  [audit({ additionalRedactions: [{ headers: ["a", "("] }] }), "headers[1]"],
  [redacting("$", "$..a[*].b[1,2]", "$['a.1\\'']['b'][::2]", "$.[a,b][]", "$.*")],
  ...["a", "$.", "$..", "$.a1", "$[1]", "$.a[1][2]", "$.a[1,2,3]", "$.a[1", "$['a'b']"].map((path) => [
    redacting("$", path),
    "paths[1]",
  ]),
  [auth({ userSearchAttribute: "cn|0.9.1", userLoginFilter: "(a=b)", groupDNAttribute: "" })],
  [auth({ enabled: false, servers: [] })],
  [auth({ type: "githubConfig", servers: [] })],
  [auth({ type: "activeDirectoryConfig", userMemberAttribute: "_" })],
  [auth({ userMemberAttribute: "_" }), "userMemberAttribute"],
  [auth({ userSearchAttribute: "cn|1.02" }), "userSearchAttribute"],
  [auth({ servers: [], groupSearchFilter: "a=b" }), "servers: must name a server; groupSearchFilter"],
  [auth({ tls: "yes" }), "tls"],
  [
    template("t", {
      defaults: { enforce: "baseline", "audit-version": "v1.0", "warn-version": "latest" },
      exemptions: { runtimeClasses: ["a.b"] },
    }),
  ],
  [template("t", { defaults: { warn: "strict" } }), "defaults.warn", 422],
  [template("t", { defaults: { "enforce-version": "v1.07" } }), "defaults.enforce-version", 422],
  [template("t", { exemptions: { usernames: [""] } }), "usernames[0]", 422],
  [template("t", { exemptions: { runtimeClasses: ["a", "a"] } }), "runtimeClasses[1]", 422],
  [template("t", { exemptions: { namespaces: ["a.b"] } }), "namespaces[0]", 422],
])("creation %#", (object, mention?, code?) => expectVerdict(judge.validate({ object }), mention, code));

const driver = (displayName, active = true) => managed("NodeDriver")("nd-1", { spec: { displayName, active } });

test.each([
  [template("unused", {})],
  [template("rancher-restricted", {}), "built in", 403],
  [template("inline", {}), "c-1"],
  [template("mounted", {}), "fleet/web"],
  [driver("oldcloud"), "c-1/m-1"],
  [driver("newcloud"), "fleet/worker"],
  [driver("newcloud", false)],
  [driver("uninstalled")],
])("deletion %#", (oldObject, mention?, code?) => expectVerdict(judge.validate({ oldObject }), mention, code));

const feature = (value, lockedValue) => managed("Feature")("f", { spec: { value }, status: { lockedValue } });
const machineConfig = (annotations) =>
  objectOf("rke-machine-config.cattle.io/v1", "NewcloudConfig", "fleet")("nc", { metadata: { annotations } });

test.each([
  [driver("newcloud"), driver("renamed")],
  [driver("newcloud"), driver("renamed", false), "fleet/worker"],
  [feature(true, null), feature(false, null)],
  [feature(true, false), feature(true, false)],
  [feature(true, false), feature(false, false)],
  [feature(false, null), feature(true, false), "locked"],
  [feature(false, false), feature(null, false), "locked"],
  [machineConfig({ [CREATOR]: "bo" }), machineConfig({})],
  [machineConfig({ [CREATOR]: "bo" }), machineConfig({ [CREATOR]: "alice" }), CREATOR, 422],
])("update %#", (oldObject, object, mention?, code?) =>
  expectVerdict(judge.validate({ oldObject, object }), mention, code),
);

test("a machine config gets its creator, also on rancher-webhook's path", async () => {
  const { object } = await judge.review("/v1/webhook/mutation/rke-machine-config.cattle.io", {
    object: machineConfig(undefined),
  });
  expect(object.metadata.annotations).toEqual({ [CREATOR]: "alice" });
});
