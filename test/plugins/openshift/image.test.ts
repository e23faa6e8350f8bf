import { describe, expect, test } from "vitest";
import { parseReference } from "../../../src/plugins/openshift/image/reference.ts";
import { createJudge } from "../../support/judge.ts";
import { namespace, pod } from "../../support/plugins.ts";

const apiVersion = "image.openshift.io/v1";
const REGISTRY = "registry.internal:5000";
const DIGEST = `sha256:${"a".repeat(64)}`;
const SOURCE = `quay.example/acme/api@${DIGEST}`;

describe("references", () => {
  test.each([
    ["nginx", "||nginx||"],
    ["acme/api:v1", "|acme|api|v1|"],
    ["localhost/a__b", "localhost||a__b||"],
    [`Host.example:5000/a/b/c:v1@${DIGEST}`, `Host.example:5000|a|b/c|v1|${DIGEST}`],
    ["my.app:v1", "my.app:v1||||"],
  ])("%s", (text, parts) => expect(Object.values(parseReference(text)).join("|")).toBe(parts));

  test.each([
    "",
    "Upper",
    "a//b",
    "a:",
    "a___b",
    "-a/b",
    "a\n",
    "a@sha256:abc",
    "a".repeat(256),
    `${"a".repeat(250)}!`,
  ])("%j is none", (text) => expect(parseReference(text)).toBeUndefined());
});

describe("ImagePolicy", () => {
  const item = { image: DIGEST, dockerImageReference: SOURCE };
  const stream = (name, local) => ({
    apiVersion,
    kind: "ImageStream",
    metadata: { name, namespace: "shop" },
    spec: {
      lookupPolicy: { local },
      tags: [{ name: "near", referencePolicy: { type: "Local" }, annotations: { scan: "bad" } }],
    },
    status: {
      dockerImageRepository: `${REGISTRY}/shop/${name}`,
      tags: ["latest", "near"].map((tag) => ({ tag, items: [item] })),
    },
  });
  const state = [
    namespace("shop", { annotations: { "alpha.image.policy.openshift.io/ignore-rules": "x,waived" } }),
    {
      apiVersion: "config.openshift.io/v1",
      kind: "Image",
      metadata: { name: "cluster" },
      status: { internalRegistryHostname: REGISTRY },
    },
    {
      apiVersion,
      kind: "Image",
      metadata: { name: DIGEST, labels: { tier: "prod" }, annotations: { scan: "good" } },
      dockerImageMetadata: { Config: { Labels: { vendor: "acme" } } },
    },
    stream("api", true),
    stream("private", false),
  ];
  const start = (config?, objects = state) =>
    createJudge({ state: objects, plugins: [{ name: "image.openshift.io/ImagePolicy", config }] });
  const running = (image, metadata = {}) =>
    pod("web", {
      metadata: { name: "web", namespace: "shop", ...metadata },
      spec: { containers: [{ name: "app", image }] },
    });
  const job = (image) => ({
    ...running(image),
    apiVersion: "batch/v1",
    kind: "Job",
    spec: { template: running(image) },
  });
  const rewriting = { resolveImages: "AttemptRewrite", resolutionRules: [{ targetResource: { resource: "pods" } }] };
  const allNames = { annotations: { "alpha.image.policy.openshift.io/resolve-names": "*" } };

  test.each([
    ["api", SOURCE],
    ["api:near", `${REGISTRY}/shop/api@${DIGEST}`],
    ["api:later", `${REGISTRY}/shop/api:later`],
    ["private", "private"],
    ["nginx", "nginx"],
    [`${REGISTRY}/shop/api`, `${REGISTRY}/shop/api`],
    [`${REGISTRY}/shop/private`, SOURCE, rewriting],
    ["other.example/shop/private", SOURCE, { ...rewriting, internalRegistryHostname: "other.example" }],
    ["docker.io/any/private", SOURCE, undefined, allNames],
    ["api", "api", undefined, { ownerReferences: [{ controller: true }] }],
  ])("%s becomes %s", async (image, expected, config?, metadata?) => {
    const { allowed, object } = await (await start(config)).mutate({ object: running(image, metadata) });
    expect([allowed, object.spec.containers[0].image]).toEqual([true, expected]);
  });

  test("a job is rewritten when it is created, and never later", async () => {
    const judge = await start();
    expect((await judge.mutate({ object: job("api") })).object.spec.template.spec.containers[0].image).toBe(SOURCE);
    expect((await judge.mutate({ object: job("api"), oldObject: job("old") })).object).toEqual(job("api"));
  });

  test.each([
    [{ matchRegistries: ["quay.example"] }, "api", "docker.io/a/b"],
    [{ matchRegistries: ["quay.example"], invertMatch: true }, "docker.io/a/b", "api"],
    [{ matchIntegratedRegistry: true }, `${REGISTRY}/shop/api`, `${REGISTRY}/shop/absent`],
    [{ matchImageAnnotations: [{ key: "scan", value: "bad" }] }, "api:near", "api"],
    [{ matchDockerImageLabels: [{ key: "vendor", set: true }] }, SOURCE, "nginx"],
    [{ matchImageLabels: [{ matchLabels: { tier: "prod" } }] }, SOURCE, "nginx"],
    [{ name: "waived", ignoreNamespaceOverride: true, matchRegistries: [""] }, "nginx", "api"],
  ])("%j", async (condition, matching, other) => {
    for (const reject of [true, false]) {
      const judge = await start({ executionRules: [{ name: "rule", reject, ...condition }] });
      const [refused, allowed] = reject ? [matching, other] : [other, matching];
      const message = expect.stringContaining(`spec.containers[0].image: "${refused}"`);
      expect(await judge.validate({ object: running(refused) })).toMatchObject({ code: 422, message });
      expect((await judge.validate({ object: running(allowed) })).allowed).toBe(true);
    }
  });

  test.each([
    ["a namespace waives a rule", { name: "waived" }, { object: running("nginx") }],
    ["a rule skips what does not resolve", { skipOnResolutionFailure: true }, { object: running("nginx") }],
    ["an unchanged image is not judged", {}, { object: running("nginx"), oldObject: running("nginx") }],
  ])("%s", async (_, rule, input) => {
    expect((await (await start({ executionRules: [{ reject: true, ...rule }] })).validate(input)).allowed).toBe(true);
  });

  const withSpec = (spec) => (image) => {
    const object = running(SOURCE);
    return { ...object, spec: { ...object.spec, ...spec(image) } };
  };
  test.each([
    ["under a controlling owner", (image) => running(image, { ownerReferences: [{ controller: true }] }), {}],
    ["of an image volume", withSpec((reference) => ({ volumes: [{ name: "data", image: { reference } }] })), {}],
    [
      "of an ephemeral container",
      withSpec((image) => ({ ephemeralContainers: [{ name: "debug", image }] })),
      { oldObject: running(SOURCE), subResource: "ephemeralcontainers" },
    ],
  ])("an image %s is judged", async (_, using, more) => {
    const judge = await start({ executionRules: [{ name: "ours", matchRegistries: ["quay.example"] }] });
    expect((await judge.validate({ object: using("quay.example/a/b"), ...more })).allowed).toBe(true);
    expect((await judge.validate({ object: using("other.example/a/b"), ...more })).code).toBe(422);
  });

  test("a local name that is not rewritten does not pass for its stream's image", async () => {
    const judge = await start({ executionRules: [{ name: "ours", matchRegistries: ["quay.example"] }] });
    const object = running("api", { ownerReferences: [{ controller: true }] });
    expect((await judge.validate({ object })).code).toBe(422);
  });

  test.each([
    ["nginx", /no image stream shop\/nginx/],
    ["Not An Image", /"Not An Image" .* not a valid image reference/],
  ])("where resolution is required, %s is refused", async (image, message) => {
    const judge = await start({ resolveImages: "Required" });
    expect((await judge.validate({ object: running(image) })).message).toMatch(message);
  });

  test("without a config, nothing is registered until an image stream exists", async () => {
    const registered = async (objects) => {
      const [{ plugin, scope }] = (await start(undefined, objects)).links;
      return plugin.narrowRules(scope.cluster).flatMap(({ resources }) => resources);
    };
    expect(await registered([])).toEqual([]);
    expect(await registered(state)).toContain("pods");
  });

  test.each([
    [{ executionRules: [{ name: "a" }, { name: "a" }] }, /executionRules\[1\]\.name/],
    [
      { executionRules: [{ matchImageLabels: [{ matchExpressions: [{ key: "a", operator: "In" }] }] }] },
      /matchImageLabels\[0\]/,
    ],
    [{ resolutionRules: [{ targetResource: { group: "apps" } }] }, /targetResource\.resource/],
    [
      { resolveImages: "DoNotAttempt", executionRules: [{ matchImageAnnotations: [{ key: "a" }] }] },
      /matchImageAnnotations/,
    ],
    [{ resolveImages: "Sometimes" }, /resolveImages/],
  ])("%j stops the start", (config, key) => expect(start(config)).rejects.toThrow(key));
});

describe("ImageLimitRange", () => {
  const metadata = { name: "web", namespace: "shop" };
  const limits = [
    { type: "openshift.io/Image", max: { storage: "100" } },
    { type: "openshift.io/ImageStream", max: { "openshift.io/image-tags": "1", "openshift.io/images": "1" } },
  ];
  const state = [{ apiVersion: "v1", kind: "LimitRange", metadata, spec: { limits } }];
  const validate = async (input) =>
    (await createJudge({ state, plugins: [{ name: "image.openshift.io/ImageLimitRange" }] })).validate(input);
  const push = (image) => validate({ object: { apiVersion, kind: "ImageStreamMapping", metadata, image } });
  const manifest = (content) => ({ dockerImageManifest: JSON.stringify(content), dockerImageConfig: "{}" });
  const stream = (names, images = []) => ({
    apiVersion,
    kind: "ImageStream",
    metadata,
    spec: { tags: names.map((name) => ({ from: { kind: "DockerImage", name } })) },
    status: { tags: [{ items: images.map((image) => ({ image })) }] },
  });

  test.each([
    ["the stated size", (size) => ({ dockerImageMetadata: { Size: size } })],
    [
      "distinct layers and the config",
      (size) => manifest({ schemaVersion: 2, layers: Array(2).fill({ digest: "a", size: size - 2 }) }),
    ],
    [
      "a schema 1 history",
      (size) =>
        manifest({
          schemaVersion: 1,
          fsLayers: [{ blobSum: "a" }],
          history: [{ v1Compatibility: `{"Size":${size}}` }],
        }),
    ],
  ])("an image is measured by %s", async (_, sized) => {
    expect((await push(sized(100))).allowed).toBe(true);
    expect((await push(sized(101))).message).toMatch(/storage would be 101/);
  });

  test("an unreadable manifest is refused", async () => {
    expect(await push({ dockerImageManifest: "{" })).toMatchObject({
      code: 403,
      message: expect.stringContaining("dockerImageManifest"),
    });
  });

  test("a stream is held to its distinct references and images, but may shrink", async () => {
    expect((await validate({ object: stream(["nginx", "docker.io/library/nginx:latest"], ["a", "a"]) })).allowed).toBe(
      true,
    );
    expect((await validate({ object: stream(["a", "b"]) })).message).toContain("openshift.io/image-tags");
    expect((await validate({ object: stream([], ["a", "b"]) })).message).toContain("openshift.io/images");
    expect((await validate({ object: stream(["a", "b"]), oldObject: stream(["a", "b", "c"]) })).allowed).toBe(true);
  });
});
