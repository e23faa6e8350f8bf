import { execFile } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../servers/gateway.ts";
import { tryCases } from "../servers/peers.ts";
import { projectPath } from "../../harness/tools.ts";
import { benchPlugin, POLICY_CHECKS, POLICY_CONFIG, POLICY_STATE } from "./pod-policy.ts";
import { readCases } from "./reviews.ts";
import { privilegedCase, SCC_CONFIG, sccCases, sccState, typicalCase } from "./scc.ts";
import { tenantCases, tenantState } from "./tenants.ts";
import { folderWith } from "../../test/support/gateway.ts";

function scratch(files) {
  const folder = folderWith(files);
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

function bench(cwd, ...args) {
  return new Promise((resolve) => {
    const child = execFile(process.execPath, [projectPath("dist/bench/main.js"), ...args], { cwd }, (_, out, error) =>
      resolve({ code: child.exitCode, output: out + error }),
    );
  });
}

test.each([
  ["SCC, mutating", "/mutate", SCC_CONFIG, sccState, sccCases("mutate")],
  ["SCC, validating", "/validate", SCC_CONFIG, sccState, sccCases("validate")],
  ["the pod policy", "/validate", POLICY_CONFIG, () => POLICY_STATE, POLICY_CHECKS],
  ["tenants", "/validate", { plugins: [benchPlugin("tenancy")] }, () => tenantState(50), tenantCases(50, "skewed")],
])("the gateway gives the verdicts that the workload expects: %s", async (_, path, config, state, cases) => {
  const gateway = await startGateway({ config, state: await state(), workers: 1 });
  onTestFinished(gateway.stop);
  expect(await tryCases(gateway.target(path), cases)).toMatchObject({ causes: [], right: cases.length });
});

test("the micro-benchmark runs", async () => {
  const folder = scratch({});
  expect(await bench(folder, "micro", "--seconds", "0.01", "--out", ".")).toMatchObject({ code: 0 });
  expect(JSON.parse(readFileSync(join(folder, "micro.json"), "utf8")).rows).toHaveLength(3);
});

test("a user's review that gets another verdict fails the load, and is named", async () => {
  const response = { allowed: true };
  const folder = scratch({
    "reviews/good.json": { ...typicalCase("validate").review, response },
    "reviews/privileged.json": { ...privilegedCase("validate").review, response },
  });
  const brief = ["--rate", "100", "--seconds", "0.1", "--warm-up", "0.1", "--workers", "1"];
  const { code, output } = await bench(folder, "load", "--reviews", "reviews", ...brief);
  expect(output).toContain("reviews/privileged.json:1: refused, not allowed");
  expect(code).toBe(1);
  const { steps } = JSON.parse(readFileSync(join(folder, "bench-results/load.json"), "utf8"));
  expect(steps).toMatchObject([{ right: 5, wrong: 5 }]);
  expect(readFileSync(join(folder, "bench-results/load.svg"), "utf8")).toContain("<circle");
});

const REVIEW = "apiVersion: admission.k8s.io/v1\nkind: AdmissionReview\nrequest: { uid: a }\n";

test("a review's response is expected, not sent, and wins over the default", async () => {
  const folder = scratch({ "a.yaml": `${REVIEW}response: { allowed: false }\n---\n${REVIEW}` });
  const cases = await readCases([folder], true);
  expect(cases.map(({ allowed }) => allowed)).toEqual([false, true]);
  expect(cases[0].review).not.toHaveProperty("response");
});

test.each([
  [REVIEW, "a.yaml:1: set response.allowed"],
  [`${REVIEW}response: { allowed: "true" }`, "a.yaml:4: set response.allowed"],
  ["apiVersion: v1\nkind: Pod", "a.yaml:2: expected an AdmissionReview"],
  ["apiVersion: admission.k8s.io/v1\nkind: AdmissionReview", "a.yaml:1: the review has no request"],
  ["# nothing", "holds no AdmissionReview"],
])("a bad file of reviews is named: %j", async (text, message) => {
  await expect(readCases([scratch({ "a.yaml": text })])).rejects.toThrow(message);
});
