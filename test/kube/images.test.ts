import { expect, test } from "vitest";
import { parseImage } from "../../src/kube/images.ts";

const digest = `sha256:${"a".repeat(64)}`;

test.each([
  ["nginx", { registry: "docker.io", repository: "library/nginx", tag: "latest" }],
  ["my.app:v1", { registry: "docker.io", repository: "library/my.app", tag: "v1" }],
  ["index.docker.io/team/app:1", { registry: "docker.io", repository: "team/app", tag: "1" }],
  ["localhost/app", { registry: "localhost", repository: "app", tag: "latest" }],
  ["Example.com:5000/a/b/c", { registry: "example.com:5000", repository: "a/b/c", tag: "latest" }],
  ["[::1]:5000/app", { registry: "[::1]:5000", repository: "app", tag: "latest" }],
  ["evil.io/example.com/app", { registry: "evil.io", repository: "example.com/app", tag: "latest" }],
  [`example.com/app@${digest}`, { registry: "example.com", repository: "app", digest }],
  [`app:1@${digest}`, { registry: "docker.io", repository: "library/app", tag: "1", digest }],
  ...["", "App", "a//b", "a:", "a@sha256:1", "example.com@evil.io/app", " app", undefined].map((it) => [it, undefined]),
])("%j", (text, image) => expect(parseImage(text)).toEqual(image));
