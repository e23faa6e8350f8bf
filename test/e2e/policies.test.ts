// The same policies, enforced by the API server in one namespace and by Sluice in another.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { crd, map, on, settings, vap } from "../support/admission-policies.ts";
import { startCluster } from "../support/cluster.ts";
import { runSluice, startGateway } from "../support/gateway.ts";
import { namespace } from "../support/plugins.ts";

const SIDES = ["native", "gated"];
const pods = { rule: on("pods") };
const octopi = { rule: on("octopi", { apiGroups: ["example.com"] }) };
const withParams = { paramKind: { apiVersion: "v1", kind: "ConfigMap" } };
const named = (name, parameterNotFoundAction = "Deny") => ({ paramRef: { name, parameterNotFoundAction } });
const WARN = { validationActions: ["Warn"] };
const containers = (items) => `Object{spec: Object.spec{containers: [${items}]}}`;

/** By name: the status that a write gets, and then the arguments of `vap` or `map`. */
const CASES = {
  passes: [201, vap, "request.operation == 'CREATE' && request.dryRun && !has(request.subResource)"],
  reason: [403, vap, ["true", { expression: "false", reason: "Forbidden" }, "false"]],
  error: [422, vap, "object.data.missing == ''"],
  ignored: [201, vap, "object.data.missing == ''", { failurePolicy: "Ignore" }],
  warns: [201, vap, ["false", "1 == 2", "true"], {}, WARN],
  condition: [
    201,
    vap,
    "false",
    {
      matchConditions: [
        { name: "bad", expression: "1 / 0 == 1" },
        { name: "no", expression: "false" },
      ],
    },
  ],
  "by-name": [201, vap, "false", { rule: on("configmaps", { resourceNames: ["other"] }) }],
  namespace: [201, vap, "namespaceObject.metadata.labels.team == 'red' && namespaceObject.status.phase == 'Active'"],
  params: [422, vap, "size(object.data) <= int(params.data.most)", withParams, named("limits")],
  "no-params": [422, vap, "true", withParams, { ...named("absent"), ...WARN }],
  "params-optional": [201, vap, "false", withParams, named("absent", "Allow")],
  authorizer: [
    201,
    vap,
    "authorizer.path('/metrics').check('get').allowed() && !authorizer.serviceAccount('default', 'nobody').group('').resource('pods').check('delete').allowed()",
  ],
  sidecar: [
    201,
    map,
    containers(
      "Object.spec.containers{name: 'proxy', image: 'proxy:1'}, Object.spec.containers{name: 'web', tty: true}",
    ),
    pods,
  ],
  defaults: [
    201,
    map,
    [
      containers("Object.spec.containers{name: 'proxy', image: 'proxy:1'}"),
      "Object{metadata: Object.metadata{annotations: {'pull': object.spec.containers[1].imagePullPolicy}}}",
    ],
    pods,
  ],
  atomic: [403, map, "Object{spec: Object.spec{nodeSelector: {'a': 'b'}}}", pods],
  patch: [
    201,
    map,
    "[JSONPatch{op: 'add', path: '/data/__proto__', value: 'x'}, JSONPatch{op: 'move', from: '/data/a', path: '/data/b'}]",
  ],
  "failed-test": [
    201,
    map,
    "[JSONPatch{op: 'remove', path: '/data/a'}, JSONPatch{op: 'test', path: '/kind', value: 'Pod'}]",
  ],
  "partly-ignored": [
    201,
    map,
    ["[JSONPatch{op: 'remove', path: '/data/x'}]", "Object{data: {'c': 'd'}}"],
    { failurePolicy: "Ignore" },
  ],
};

const ARMS = {
  type: "array",
  "x-kubernetes-list-type": "map",
  "x-kubernetes-list-map-keys": ["name"],
  items: {
    type: "object",
    required: ["name"],
    properties: { name: { type: "string" }, length: { type: "integer", default: 3 } },
  },
};

function bindingFor(side, name) {
  const select = (matchLabels) => ({ matchLabels });
  return {
    matchResources: {
      namespaceSelector: select({ "kubernetes.io/metadata.name": side }),
      objectSelector: select({ case: name }),
    },
  };
}

const documentsFor = (side) =>
  Object.entries(CASES).flatMap(([name, [, make, expressions, spec, binding]]) =>
    make(name, expressions, spec, Object.assign(bindingFor(side, name), binding)),
  );

const OF_CUSTOM_KINDS = [
  ...map("arms", "Object{spec: Object.spec{arms: [Object.spec.arms{name: 'b'}]}}", octopi, bindingFor("gated", "arms")),
  ...vap(
    "otto",
    "size(params.spec.arms) == 8",
    { paramKind: { apiVersion: "example.com/v1", kind: "Octopus" } },
    { ...named("otto", "Allow"), ...bindingFor("gated", "otto") },
  ),
];
const octopus = (metadata) => ({
  apiVersion: "example.com/v1",
  kind: "Octopus",
  metadata,
  spec: { arms: [{ name: "a" }] },
});

let cluster, gateway;

async function write(side, name) {
  const isPod = CASES[name]?.[3] === pods;
  const metadata = { name: "web", labels: { case: name } };
  const object = isPod
    ? { metadata, spec: { containers: [{ name: "web", image: "web:1" }] } }
    : { metadata, data: { a: "1" } };
  const path = `/api/v1/namespaces/${side}/${isPod ? "pods" : "configmaps"}?dryRun=All`;
  const { status, body, headers } = await cluster.request("POST", path, object);
  const warnings = [headers.warning ?? []].flat().length;
  return { status, warnings, spec: body.spec, data: body.data, annotations: body.metadata.annotations };
}

beforeAll(async () => {
  cluster = await startCluster({
    args: [
      "--feature-gates=MutatingAdmissionPolicy=true",
      "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
    ],
  });
  await cluster.apply([
    crd("Octopus", "octopi", { type: "object", properties: { arms: ARMS } }),
    ...["sluice", ...SIDES].map((it) => namespace(it, { labels: { team: "red" } })),
    ...SIDES.map((side) => settings({ most: "0" }, { name: "limits", namespace: side })),
    settings({}, { name: "stored", namespace: "native", labels: { case: "reason" } }),
    octopus({ name: "otto", namespace: "gated" }),
  ]);
  await cluster.apply(documentsFor("native"));
  gateway = await startGateway({
    kubeconfig: cluster.kubeconfig,
    register: true,
    args: ["--namespace", "sluice"],
    config: { policies: ["policies/"] },
    files: { "policies/all.json": [...documentsFor("gated"), ...OF_CUSTOM_KINDS] },
  });
  for (const side of SIDES)
    for (const name of ["reason", "atomic"])
      await vi.waitUntil(async () => (await write(side, name)).status === 403, { timeout: 60_000 });
}, 240_000);

afterAll(() => Promise.all([gateway?.stop("SIGINT"), cluster.stop()]));

test.each(Object.keys(CASES))("%s: Sluice answers as the API server does", async (name) => {
  // The API server loads a kind's schema and parameters in the background.
  await expect.poll(async () => (await write("native", name)).status).toBe(CASES[name][0]);
  expect(await write("gated", name)).toEqual(await write("native", name));
});

test("a custom resource is merged by its CRD, and parameters are found under an irregular plural", async () => {
  const path = "/apis/example.com/v1/namespaces/gated/octopi?dryRun=All";
  const { body } = await cluster.request("POST", path, octopus({ name: "new", labels: { case: "arms" } }));
  expect(body.spec.arms).toEqual(["a", "b"].map((name) => ({ name, length: 3 })));
  expect((await write("gated", "otto")).status).toBe(422);
});

test("a write makes one call, and none if no policy selects it", async () => {
  const reviews = async () => (await gateway.metrics())("sluice_reviews_total");
  const before = await reviews();
  await write("gated", "passes");
  await write("gated", "unselected");
  await write("native", "passes");
  expect((await reviews()) - before).toBe(1);
});

test("audit takes the policies that the cluster holds", async () => {
  const { code, stdout } = await runSluice([
    "audit",
    "--cluster-policies",
    "--kubeconfig",
    cluster.kubeconfig,
    "-n",
    "native",
  ]).ended;
  expect([code, stdout]).toEqual([1, expect.stringMatching(/stored[^]*vap\/reason|vap\/reason[^]*stored/)]);
});

test("a new file takes effect, and a broken one leaves the plan as it is", async () => {
  const save = (expression) =>
    writeFileSync(
      join(gateway.folder, "policies/new.json"),
      JSON.stringify(vap("new", expression, {}, bindingFor("gated", "new"))),
    );
  save("false");
  await expect.poll(async () => (await write("gated", "new")).status).toBe(422);
  save("true &&");
  await expect.poll(() => gateway.logs()).toMatch(/new\.json:1:\d+: ValidatingAdmissionPolicy new/);
  expect((await write("gated", "new")).status).toBe(422);
});
