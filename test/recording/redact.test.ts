import { readFileSync } from "node:fs";
import { redactValue } from "../../src/recording/redact/values.ts";
import { StandIns } from "../../src/recording/redact/stand-ins.ts";
import fc from "fast-check";
import { expect, test } from "vitest";
import { deepFreeze, stringifyJson } from "../../src/kube/json.ts";
import { locate, patched } from "../../src/admission/pointer.ts";
import { redactReview } from "../../src/recording/redact/review.ts";
import { pluginSource, pod } from "../support/plugins.ts";
import { admissionRequest } from "../support/requests.ts";
import { filesIn, recordsIn, startRecording } from "./support.ts";

const base64 = (text) => Buffer.from(text).toString("base64");
const APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
const of = (kind, fields, apiVersion = "v1") => ({ apiVersion, kind, metadata: { name: "it" }, ...fields });
const rancher = (kind, fields) => of(kind, fields, "management.cattle.io/v3");
const running = (fields) => pod("web", { spec: { containers: [{ name: "app", ...fields }] } });
const applied = (object) => ({
  ...object,
  metadata: { name: "it", annotations: { [APPLIED]: JSON.stringify(object) } },
});
const file = (text) => of("ConfigMap", { data: { "app.conf": text } });

/** Places that take any text. */
const FIELDS = [
  (it) => of("Secret", { data: { name: base64(it) } }),
  (it) => of("Secret", { stringData: { ["__proto__"]: it } }),
  (it) => of("Secret", { data: { ".dockerconfigjson": base64(JSON.stringify({ auths: { r: { password: it } } })) } }),
  (it) => of("Template", { objects: [of("Secret", { stringData: { a: it } })] }),
  (it) => of("TokenReview", { spec: { token: it } }, "authentication.k8s.io/v1"),
  (it) => of("TokenRequest", { status: { token: it } }, "authentication.k8s.io/v1"),
  (it) => rancher("User", { password: it }),
  (it) => rancher("Token", { token: it }),
  (it) => of("Token", { status: { value: it } }, "ext.cattle.io/v1"),
  (it) => of("ClusterAuthToken", { hash: it }, "cluster.cattle.io/v3"),
  ...["clientSecret", "applicationSecret", "serviceAccountPassword", "spKey", "oauthCredential", "privateKey"].map(
    (key) => (it) => rancher("AuthConfig", { [key]: it }),
  ),
  ...["DB_PASSWORD", "PGPASSWORD", "githubToken", "STRIPE_KEY", "AWS_SECRET_ACCESS_KEY", "MYSQL_PWD"].map(
    (name) => (value) => running({ env: [{ name, value }] }),
  ),
  (it) => running({ args: [`--api-key=${it}`] }),
  (it) => running({ args: ["--password", it] }),
  (value) => running({ livenessProbe: { httpGet: { httpHeaders: [{ name: "Authorization", value }] } } }),
  (it) => of("Database", { spec: { credentials: { admin: it } } }),
  (it) => file(JSON.stringify({ db: { password: it } })),
];
/** Places that take one word. */
const TEXTS = [
  (it) => running({ env: [{ name: "DATABASE_URL", value: `postgres://app:${it}@db/shop` }] }),
  (it) => running({ args: [`https://${it}@example.com/repo.git`] }),
  (it) => running({ args: [`https://example.com/?a=1&access_token=${it}&b=2`] }),
  (it) => running({ command: ["sh", "-c", `TOKEN=${it} ./run`] }),
  (it) => running({ command: ["sh", "-c", `login --user me --password '${it}' && run`] }),
  (it) => file(`db:\r\n  password: ${it}\r\n`),
  (it) => file(`secret: |\n  ${it}\nother: 1`),
  (it) => file(`[db]\npassword = ${it}`),
  (it) => file(`-----BEGIN EC PRIVATE KEY-----\n${it}\n-----END EC PRIVATE KEY-----`),
];

const core = fc.stringMatching(/^[A-Za-z0-9]{12}$/).map((text) => `Zq${text}`);
const planting = fc.record({
  core,
  odd: fc.constantFrom("", " two words", '"\\', "é\n", "$&"),
  place: fc.nat(FIELDS.length + TEXTS.length - 1),
  where: fc.constantFrom("object", "oldObject", "applied", "patch", "extra"),
});

/** The plugin learns from `options` what to repeat and what to patch in. `options.token` is itself removed. */
const REPEATER = pluginSource(
  `mutate({ object, options: { token, result } }, { warn, audit, deny }) {
    if (result) return void Object.assign(object, result);
    warn("saw " + token + " " + Buffer.from(token).toString("base64"));
    audit("seen", encodeURIComponent(token));
    deny("bad value " + JSON.stringify(token));
  }`,
  { apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: ["*"] },
);

function inputOf({ core, odd, place, where }) {
  const secret = place < FIELDS.length ? core + odd : core;
  const object = [...FIELDS, ...TEXTS][place](secret);
  const bare = of(object.kind, {}, object.apiVersion);
  const input = {
    object: { object },
    oldObject: { object: bare, oldObject: object },
    applied: { object: { ...bare, metadata: applied(object).metadata } },
    patch: { object: bare },
    extra: { object: bare, userInfo: { username: "alice", extra: { "example.com/access-token": [secret] } } },
  }[where];
  return { secret, input, result: where === "patch" ? object : undefined };
}

const spellings = (core) => [core, base64(core).slice(0, 16)];

test("a planted secret is gone from the request, and from a verdict that repeats it", () => {
  const property = fc.property(planting, (planted) => {
    const { secret, input, result } = inputOf(planted);
    const patch = result && Object.entries(result).map(([key, value]) => ({ op: "add", path: `/${key}`, value }));
    const verdict = {
      allowed: false,
      refusal: { code: 403, message: `bad ${JSON.stringify(secret)}` },
      patch,
      warnings: [`saw ${secret}, or ${base64(secret)}`],
      auditAnnotations: { seen: encodeURIComponent(secret) },
    };
    const record = redactReview(deepFreeze(admissionRequest(input)), deepFreeze(verdict));
    for (const spelling of spellings(planted.core)) expect(stringifyJson(record)).not.toContain(spelling);
    expect(record.removed).toContain("/verdict/refusal/message");
    for (const pointer of record.removed) {
      const { parent, key } = locate(record, pointer);
      expect(parent[key]).toMatch(/sluice-removed-\d|^c2x1aWNl/);
    }
  });
  fc.assert(property, { seed: 7, numRuns: 2000 });
});

test("planted secrets appear nowhere in a gateway's files", async () => {
  const gateway = await startRecording({ plugins: { repeater: REPEATER } });
  const plantings = fc.sample(planting, { seed: 11, numRuns: 200 });
  for (const planted of plantings) {
    const { secret, input, result } = inputOf(planted);
    const answer = await gateway.review("/mutate", { ...input, options: { token: secret, result } });
    expect(answer.patch ?? answer.message).toEqual(result ? expect.any(Array) : expect.stringContaining(planted.core));
  }
  await gateway.stop();
  expect(recordsIn(gateway.directory)).toHaveLength(plantings.length);
  const text = filesIn(gateway.directory)
    .map((path) => readFileSync(path, "utf8"))
    .join("");
  expect(plantings.flatMap(({ core }) => spellings(core)).filter((spelling) => text.includes(spelling))).toEqual([]);
});

test("references to secrets, and all else that rules judge, are kept", () => {
  const object = pod("web", {
    spec: {
      automountServiceAccountToken: false,
      imagePullSecrets: [{ name: "registry" }],
      tolerations: [{ key: "dedicated", value: "gpu" }],
      topologySpreadConstraints: [{ topologyKey: "zone" }],
      volumes: [
        { secret: { secretName: "tls", items: [{ key: "tls.key", path: "key" }] } },
        { projected: { sources: [{ serviceAccountToken: { path: "token", audience: "api" } }] } },
      ],
      hard: { secrets: "10", "count/secrets": "10" },
      containers: [
        {
          image: "example.com/token:1@sha256:abc",
          args: ["--token-file=/run/token", "--port", "80"],
          env: [{ name: "PASSWORD", valueFrom: { secretKeyRef: { name: "db", key: "password" } } }],
        },
      ],
    },
  });
  const request = admissionRequest({ object, user: "system:serviceaccount:secrets:token" });
  expect(redactReview(request, { allowed: true })).toMatchObject({ request, removed: [] });
});

test("a secret of one digit is not found in another's stand-in", () => {
  const request = admissionRequest({ object: running({ env: [{ name: "PIN_SECRET", value: "2" }] }) });
  const patch = [{ op: "add", path: "/spec/containers/0/env/1", value: { name: "TOKEN", value: "added" } }];
  expect(redactReview(request, { allowed: true, patch }).verdict.patch[0].value.value).toBe("sluice-removed-2");
});

test("equal secrets stay equal, different ones different, and the patch still applies", () => {
  const secret = (b) => of("Secret", { data: { a: base64("same"), b: base64(b) } });
  const patch = [{ op: "add", path: "/data/c", value: base64("added") }];
  const given = admissionRequest({ object: secret("new"), oldObject: secret("old") });
  const { request, verdict, removed } = redactReview(given, { allowed: true, patch });
  const numbers = ({ data }) => Object.values(data).map((value) => atob(value).replace("sluice-removed-", ""));
  expect([patched(request.object, verdict.patch), request.oldObject].map(numbers)).toEqual([
    ["1", "2", "4"],
    ["1", "3"],
  ]);
  expect(removed).toEqual([
    "/request/object/data/a",
    "/request/object/data/b",
    "/request/oldObject/data/a",
    "/request/oldObject/data/b",
    "/verdict/patch/0/value",
  ]);
});

test("a user's own field named managedFields is searched like any other", () => {
  const spec = { creationTimestamp: null, managedFields: { password: "hunter2" } };
  expect(redactValue({ spec }, new StandIns()).spec.managedFields).toEqual({ password: "sluice-removed-1" });
});
