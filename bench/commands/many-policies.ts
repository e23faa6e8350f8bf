import { Command } from "commander";
import { wholeNumber } from "../../src/commands/flags.ts";
import { measureCosts } from "../cost.ts";
import * as flag from "../flags.ts";
import { mostly } from "../generator/case.ts";
import { announce } from "../report/progress.ts";
import { Report } from "../report/report.ts";
import { engineOf, scratchFolder, startGateway } from "../servers/gateway.ts";
import { requireLinux } from "../usage.ts";
import { celPolicy, matchingPolicies, MISSES, REFUSED_IMAGE } from "../workloads/cel-policies.ts";
import { creationOf, typicalPod } from "../workloads/pod.ts";
import { namespaceOf } from "../workloads/pod-policy.ts";

const MATCHING = 10;

interface ManyFlags extends flag.CommonFlags {
  readonly policies: number;
  readonly roundSeconds: number;
}

async function manyPolicies(flags: ManyFlags): Promise<void> {
  requireLinux();
  const report = new Report(flags.out, "many-policies");
  const pod = typicalPod();
  const refused = {
    ...pod,
    spec: { ...pod.spec, containers: pod.spec.containers.map((it) => ({ ...it, image: REFUSED_IMAGE })) },
  };
  const cases = mostly(
    { name: "allowed", review: creationOf(pod), allowed: true },
    { name: "refused", review: creationOf(refused), allowed: false },
  );
  const others = (miss: (n: number) => object) =>
    Array.from({ length: flags.policies - MATCHING }, (_, at) => celPolicy(MATCHING + at, miss(at))).flat();
  const plans = [
    { name: `the ${MATCHING} alone`, items: [] as object[] },
    ...Object.entries(MISSES).map(([name, miss]) => ({ name: `the others miss by ${name}`, items: others(miss) })),
  ];
  const subjects = [];
  for (const { name, items } of plans) {
    announce(`Starting: ${name}`);
    const file = scratchFolder().write("policies.json", [...matchingPolicies(MATCHING), ...items]);
    const state = [namespaceOf(pod.metadata.namespace)];
    const gateway = await startGateway({ config: { policies: [file] }, state, workers: 1 });
    subjects.push({ ...engineOf(name, gateway, "validate"), cases, readyMs: gateway.readyMs });
  }
  const costs = await measureCosts(subjects, flags.roundSeconds);
  const rows = subjects.map(({ readyMs }, at) => ({ ...costs[at]!, readyMs }));
  report.table(`${flags.policies} CEL policies, of which ${MATCHING} match`, rows, {
    plan: ({ name }) => name,
    "CPU µs/review": ({ cpuUs }) => cpuUs,
    "x the first": ({ multiple }) => multiple,
    "ms from start to ready": ({ readyMs }) => readyMs,
  });
  report.save({ flags, rows });
}

export const manyPoliciesCommand = new Command("many-policies")
  .description("what CEL policies that do not match add to a review, and to the start")
  .option("--policies <n>", "how many in all", wholeNumber(MATCHING, 10_000), 1000)
  .option("--round-seconds <s>", "of load in each round", flag.seconds, 1)
  .action(manyPolicies);
