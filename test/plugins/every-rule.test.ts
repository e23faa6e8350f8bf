import { describe, expect, test } from "vitest";
import { PROFILES, STANDALONE } from "../../src/plugins/catalogue.ts";
import { createJudge } from "../support/judge.ts";
import { namespace } from "../support/plugins.ts";

/** Plugins that do nothing without one. */
const CONFIGS = {
  "autoscaling.openshift.io/ClusterResourceOverride": {
    kind: "ClusterResourceOverrideConfig",
    memoryRequestToLimitPercent: 50,
  },
  "autoscaling.openshift.io/RunOnceDuration": { kind: "RunOnceDurationConfig" },
  "scheduling.openshift.io/PodNodeConstraints": { kind: "PodNodeConstraintsConfig" },
  "network.openshift.io/ExternalIPRanger": { kind: "ExternalIPRangerAdmissionConfig" },
  "network.openshift.io/RestrictedEndpointsAdmission": { kind: "RestrictedEndpointsAdmissionConfig" },
};

const configOf = (name) => CONFIGS[name] && { apiVersion: `${name.split("/")[0]}/v1`, ...CONFIGS[name] };

const metadata = { name: "a", namespace: "shop" };
const OBJECTS = [
  {},
  { metadata },
  { metadata: { generateName: "a-" }, spec: {}, status: {} },
  { metadata: { ...metadata, labels: null, annotations: null }, spec: null, status: null, data: null },
  {
    metadata: { ...metadata, labels: 7, annotations: [] },
    spec: "text",
    status: 7,
    data: true,
    rules: {},
    subjects: 7,
  },
];

/** Each operation of a rule, with no name in the request, as in a collection delete. */
function* requestsFor({ apiGroups: [group], resources, operations, scope }) {
  for (const [resource, subResource] of resources.map((it) => it.replaceAll("*", "things").split("/"))) {
    for (const operation of operations) {
      for (const object of OBJECTS) {
        yield {
          object: operation === "DELETE" ? null : { apiVersion: "v1", kind: "Thing", ...object },
          oldObject:
            operation === "DELETE" || operation === "UPDATE" ? { apiVersion: "v1", kind: "Thing", ...object } : null,
          resource: { group: group.replace("*", ""), resource },
          namespace: scope === "Cluster" ? undefined : "shop",
          name: undefined,
          subResource,
          operation,
        };
      }
    }
  }
}

const names = [
  ...new Set([...Object.values(PROFILES).flatMap(({ plugins }) => plugins), ...STANDALONE].map(({ name }) => name)),
];

describe.concurrent("with absent, null or mistyped fields, no rule trips over a value", () => {
  test.each(names)("%s", async (name) => {
    const judge = await createJudge({ state: [namespace("shop")], plugins: [{ name, config: configOf(name) }] });
    const [{ plugin }] = judge.links;
    const judged = plugin.rules.flatMap((rule) =>
      [...requestsFor(rule)].flatMap((request) => {
        const resource = { ...request.resource, version: rule.apiVersions[0].replace("*", "v1") };
        return [judge.mutate, judge.validate].map((phase) => phase({ ...request, resource }, 500));
      }),
    );
    const trips = (await Promise.all(judged)).filter(({ message = "" }) =>
      /Cannot (read|set|convert)|is not (a function|iterable)/.test(message),
    );
    expect(trips.map(({ message }) => message)).toEqual([]);
    expect(judged.length > 0).toBe(!plugin.controller || plugin.rules.length > 0);
  });
});
