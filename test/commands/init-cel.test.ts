import { rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { folderWith, runSluice } from "../support/gateway.ts";

test("the project of init --cel passes its tests, and its audit finds a stored violation", async () => {
  const pod = {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "old", namespace: "shop" },
    spec: { containers: [{ name: "web", image: "nginx" }] },
  };
  const cwd = folderWith({ "state/pod.json": pod });
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const run = (...args) => runSluice(args, { cwd }).ended;
  expect((await run("init", "--cel")).code).toBe(0);
  expect((await run("test")).stdout).toContain("2 passed, 0 failed");
  expect(await run("audit", "--config", "sluice.yaml", "--state", "state")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("nginx is not from registry.example.com"),
  });
});
