// Under a backlog reviews go through CEL policies abreast. None may notice.
import { expect, onTestFinished, test } from "vitest";
import { Squad } from "../../src/gateway/worker/squad.ts";
import { settings, vap } from "../support/admission-policies.ts";
import { startGateway } from "../support/gateway.ts";
import { pluginSource } from "../support/plugins.ts";
import { openConnection, rawReview } from "../support/sockets.ts";

const POLICIES = 14;
const variables = [{ name: "n", expression: "int(object.data.n)" }];
const withParams = (name) => [
  { variables, paramKind: { apiVersion: "v1", kind: "ConfigMap" } },
  { paramRef: { name, namespace: "shop", parameterNotFoundAction: "Allow" } },
];

/** They share expressions and variables, which each review reaches in an order of its own. */
function policyAt(at) {
  const check = {
    expression: `object.kind != 'ConfigMap' || variables.n % ${at + 5} != 0`,
    messageExpression: "'not ' + object.metadata.name",
  };
  const own = [{ name: "twice", expression: "variables.n * 2" }];
  const thrice = [...variables, { name: "thrice", expression: "variables.n * 3" }];
  if (at === 2) return vap("thrice", "variables.thrice != 39", { variables: thrice });
  if (at === 4) return vap("again", "variables.thrice == variables.n * 3", { variables: thrice });
  if (at === 3) return vap("params", "variables.n != int(params.data.banned)", ...withParams("held"));
  // Its parameters are missing, so each review waits for the cluster in the middle of the row.
  if (at === 12) return vap("waits", "false", ...withParams("missing"));
  if (at === 1)
    return vap("odd", "variables.n % 2 == 0 || variables.twice != 22", { variables: [...variables, ...own] });
  if (at === 9) return vap("errs", "100 / (variables.n - 4) != 1000", { variables });
  const validationActions = [["Audit"], ["Warn"], ["Deny"]][at % 3];
  return vap(`p${at}`, check, { variables }, { validationActions });
}

const reviewOf = (n) => ({
  uid: `uid-${n}`,
  object: {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: `map-${n}`, namespace: "shop" },
    data: { n: `${n}` },
  },
});

test("each review gets the answer and the counts that it would get alone", async () => {
  const items = Array.from({ length: POLICIES }, (_, at) => policyAt(at)).flat();
  const first = pluginSource(`validate({ name }, { deny }) { if (name === "map-2") deny("no"); }`, {
    resources: ["configmaps"],
  });
  const gateway = await startGateway({
    config: { policies: ["policies.json"] },
    plugins: { first },
    files: { "policies.json": { apiVersion: "v1", kind: "List", items } },
    state: [settings({ banned: "17" }, { name: "held", namespace: "shop" })],
  });
  onTestFinished(() => gateway.stop());
  const reviews = Array.from({ length: 600 }, (_, n) => rawReview(reviewOf(n)));
  const connection = await openConnection(gateway);
  const answers = () => connection.received.match(/\{"apiVersion".*?(?=HTTP\/1\.1|$)/gs) ?? [];
  const calls = async () =>
    (await gateway.probe("/metrics")).text.match(/(?<=^sluice_plugin_\w*(?:total|count)\{.* )\d+$/gm).map(Number);

  for (const review of reviews) await new Promise((done) => connection.socket.once("data", done).write(review));
  const [alone, countsAlone] = [answers(), await calls()];
  expect(alone.filter((it) => it.includes('"allowed":true')).length).toBeGreaterThan(300);
  expect([2, 4, 11, 17].map((n) => JSON.parse(alone[n]).response.status.message.split(":")[0])).toEqual(
    ["first", "errs", "odd", "params"].map((it) => expect.stringContaining(it)),
  );

  connection.socket.write(reviews.join(""));
  await expect.poll(() => answers().slice(reviews.length)).toEqual(alone);
  expect(await calls()).toEqual(countsAlone.map((count) => 2 * count));
});

function squadOf(stepMs) {
  const [steps, ended] = [[], []];
  const squad = new Squad((job, _, isLate) => ended.push([job, isLate]));
  const add = (job, share = 100) => {
    let left = 2;
    const walk = {
      get isAtCel() {
        return left > 0;
      },
      stepFrom: (ms) => (left--, steps.push(job), ms + stepMs),
    };
    squad.add({ job, walk, finish: () => undefined }, share);
  };
  return { squad, add, steps, ended };
}

test("a squad goes policy by policy, and leaves the rest of the queue to idle workers", () => {
  const { add, steps, ended } = squadOf(0);
  add("a");
  expect(ended).toEqual([]);
  add("b");
  expect(steps).toEqual(["a", "b", "a", "b"]);
  add("c", 0);
  expect(ended.map(([job]) => job)).toEqual(["a", "b", "c"]);
});

test("a squad that meets a costly review ends one review at a time", () => {
  const { add, steps, ended } = squadOf(1000);
  add("a");
  add("b");
  expect(steps).toEqual(["a"]);
  expect(ended.map(([job]) => job)).toEqual(["a", "b"]);
});
