import { expect, test } from "vitest";
import { judgeStored } from "../../src/background/reports/judge.ts";
import { judgesOf } from "../../src/background/reports/scanned.ts";
import { IN_FORCE } from "../../src/plan/objects/stand-in.ts";
import { validating } from "../policies/kyverno/support.ts";
import { configMap, engineWith } from "../simulator/support.ts";

test("a policy that was in force and is broken is an error in reports", async () => {
  const broken = { ...validating("team", "configmaps", "has("), status: { conditions: [IN_FORCE] } };
  const engine = await engineWith({ config: { profiles: ["kyverno"], logLevel: "silent" }, state: [broken] });
  const served = await engine.findKind(configMap("a"));
  const asked = judgesOf({ ...served, versions: ["v1"] }, engine.links).get("v1");
  const occasion = { engine, served, object: configMap("a"), judges: new Map(asked.map((it) => [it.name, it])) };
  expect(await judgeStored(occasion, { note() {}, conceal: (text) => text })).toMatchObject([
    { plugin: "vpol/team", result: "error", message: expect.stringContaining("until it is repaired") },
  ]);
});
