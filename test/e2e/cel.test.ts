// Sluice and a real kube-apiserver get the same expressions.
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import * as cel from "../../src/cel/index.ts";
import { CASES_WITHOUT_MESSAGES, OVERRULED } from "../support/cel-cases.ts";
import { startCluster } from "../support/cluster.ts";
import { DATA, expression, shown } from "../support/expressions.ts";

const { CEL_RUNS = "1000", FUZZ_SEED = "12" } = process.env;
const ADMISSION = "/apis/admissionregistration.k8s.io/v1";
const BATCH = 25;
const environment = new cel.Environment({ variables: { object: cel.DYN } });

let cluster;
beforeAll(async () => (cluster = await startCluster()));
afterAll(() => cluster?.stop());

/** The square of a tenth of the length of `coarse`, and a tenth of that of `fine`, are added to the cost. */
const BALLAST = "object.data.coarse.contains(object.data.coarse) && object.data.fine.startsWith('')";
const ballastOf = (cost) => {
  const root = Math.floor(Math.sqrt(cost));
  return { coarse: "x".repeat(10 * root), fine: "x".repeat(10 * (cost - root ** 2)) };
};

/** An object's name selects one expression. The API server gives its value as the message of a refusal. */
const messageOf = (text, at) => `object.metadata.name == 'e${at}' && ${BALLAST} ? ${shown(text)} : ''`;
const objectFor = ({ batch, at }, ballast = 0) => ({
  metadata: { name: `e${at}`, labels: { batch } },
  data: { ...DATA, ...ballastOf(ballast) },
  revision: 1,
});

function policyOf(batch, messages) {
  const rule = { apiGroups: ["apps"], apiVersions: ["v1"], operations: ["CREATE"], resources: ["controllerrevisions"] };
  const validations = messages.map((messageExpression, at) => ({
    expression: `object.metadata.name != 'e${at}'`,
    message: "error",
    messageExpression,
  }));
  const matchConstraints = { resourceRules: [rule], objectSelector: { matchLabels: { batch } } };
  return { metadata: { name: batch }, spec: { matchConstraints, validations } };
}

/** Puts the expressions in force. One that does not compile is replaced by a text that says so. */
async function install(batch, texts) {
  const create = (messages, query = "") =>
    cluster.request("POST", `${ADMISSION}/validatingadmissionpolicies${query}`, policyOf(batch, messages));
  const messages = texts.map(messageOf);
  const { body } = await create(messages, "?dryRun=All");
  for (const { field } of body.details?.causes ?? []) messages[/\d+/.exec(field)[0]] = "'refused'";
  expect((await create(messages)).status).toBe(201);
  const binding = { metadata: { name: batch }, spec: { policyName: batch, validationActions: ["Deny"] } };
  await cluster.request("POST", `${ADMISSION}/validatingadmissionpolicybindings`, binding);
  return texts.map((text, at) => ({ batch, text, at }));
}

async function theirs(entry, ballast) {
  const path = "/apis/apps/v1/namespaces/default/controllerrevisions?dryRun=All";
  const { body } = await cluster.request("POST", path, objectFor(entry, ballast));
  return /denied request: (.*)/s.exec(body.message)?.[1];
}

function ours(entry) {
  try {
    const program = environment.compile(messageOf(entry.text, entry.at));
    const budget = new cel.Budget(cel.EXPRESSION_COST_LIMIT);
    const value = program.evaluate(new cel.Activation({ object: objectFor(entry) }), budget);
    return value instanceof cel.CelError ? { answer: "error" } : { answer: value, spare: budget.left };
  } catch (error) {
    if (error instanceof cel.CompileError) return { answer: "refused" };
    throw error;
  }
}

async function answersTo(name, texts) {
  const entries = [];
  for (let from = 0; from < texts.length; from += BATCH) {
    entries.push(...(await install(`${name}-${from}`, texts.slice(from, from + BATCH))));
  }
  const rows = [];
  for (const entry of entries) {
    if (entry.at === 0) await expect.poll(() => theirs(entry)).toBeDefined();
    rows.push({ ...entry, ...ours(entry), expected: await theirs(entry) });
  }
  return rows;
}

const differences = (rows) =>
  rows.filter((row) => row.answer !== row.expected).map((row) => `${row.text}: ${row.answer}, not ${row.expected}`);

test("generated expressions get the same answers at the same cost", { timeout: 3_600_000 }, async () => {
  const texts = new Set(fc.sample(expression, { seed: Number(FUZZ_SEED), numRuns: Number(CEL_RUNS) }));
  const rows = await answersTo("generated", [...texts]);
  expect.soft(differences(rows)).toEqual([]);
  expect(rows.map(({ expected }) => expected)).toEqual(expect.arrayContaining(["refused", "error"]));

  // Sluice prices a text by its UTF-16 units.
  const valued = rows.filter(({ spare, text }) => spare !== undefined && !text.includes("😀"));
  expect(valued.length).toBeGreaterThan(rows.length / 2);
  const mispriced = [];
  for (const row of valued) {
    if ((await theirs(row, row.spare)) === "error") mispriced.push(`${row.text} costs more there`);
    else if ((await theirs(row, row.spare + 1)) !== "error") mispriced.push(`${row.text} costs less there`);
  }
  expect(mispriced).toEqual([]);
});

test("where Sluice departs from the language's conformance cases, the API server does too", async () => {
  const texts = CASES_WITHOUT_MESSAGES.filter(({ path }) => OVERRULED.includes(path)).map(({ expr, bindings = {} }) =>
    expr.replace(/\w+/g, (name) => JSON.stringify(bindings[name]?.value?.stringValue) ?? name),
  );
  expect(differences(await answersTo("overruled", texts))).toEqual([]);
});
