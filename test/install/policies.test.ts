import { expect, test } from "vitest";
import { vap } from "../support/admission-policies.ts";
import { find, helmTemplate, objectsIn } from "../support/helm.ts";
import { manifests } from "./support.ts";

const paramKind = { apiVersion: "v1", kind: "ConfigMap" };
const text = JSON.stringify(vap("a", "params != null", { paramKind }, { paramRef: { name: "limits" } }));
const config = { policies: ["policies/"], plugins: [{ name: "vap/a", mode: "warn" }] };
const files = { "policies/a.json": text };

test("policy files are installed with the rights for their parameters, by the manifests and by the chart", async () => {
  const values = await manifests(config, { files, args: ["--output", "values"] });
  for (const objects of [objectsIn(await manifests(config, { files })), await helmTemplate(values)]) {
    expect(find(objects, "ConfigMap").data["policies__a.json"]).toBe(text);
    const rule = { apiGroups: [""], resources: ["configmaps"], verbs: ["get", "list", "watch"] };
    expect(find(objects, "ClusterRole").rules).toContainEqual(rule);
  }
});

test("the chart refuses policies that are not among its files", async () => {
  await expect(helmTemplate({ config: { version: 1, ...config } })).rejects.toThrow("policies/ is not in files");
});
