import { Command } from "commander";
import { measureCosts } from "../cost.ts";
import * as flag from "../flags.ts";
import type { Case } from "../generator/case.ts";
import { announce } from "../report/progress.ts";
import { Report } from "../report/report.ts";
import { engineOf, startGateway } from "../servers/gateway.ts";
import { startFloor } from "../servers/peers.ts";
import { requireLinux } from "../usage.ts";
import { reviewsOption, variedCases } from "../workloads/varied.ts";
import { POLICY_CONFIG, POLICY_STATE } from "../workloads/pod-policy.ts";
import { SCC_CONFIG, sccCases, sccState } from "../workloads/scc.ts";

interface CostFlags extends flag.CommonFlags {
  readonly reviews?: string[];
  readonly connections: number[];
  readonly workers: number;
  readonly roundSeconds: number;
}

/** A pod's bytes under another resource. It has no namespace, since the quota matches all that do. */
function unmatchedCase({ review }: Case): Case {
  const resource = { group: "example.com", version: "v1", resource: "widgets" };
  const request = { ...review.request, resource, requestResource: resource, namespace: undefined };
  return { name: "unmatched", review: { ...review, request }, allowed: true };
}

async function cost(flags: CostFlags): Promise<void> {
  requireLinux();
  const { workers, roundSeconds } = flags;
  const report = new Report(flags.out, "cost");
  const cases = await variedCases(flags.reviews);
  const unmatched = cases.map(unmatchedCase);
  announce("Starting the servers");
  const state = await sccState();
  const policy = await startGateway({ config: POLICY_CONFIG, state: POLICY_STATE, workers });
  const scc = await startGateway({ config: SCC_CONFIG, state, workers });
  const empty = await startGateway({ config: { plugins: [] }, state, workers });
  const openshift = await startGateway({ config: { profiles: ["openshift"] }, state, workers });
  const subjects = [
    { ...(await startFloor()), cases },
    { ...engineOf("pod policy", policy, "validate"), cases },
    { ...engineOf("SCC, validating, one pod", scc, "validate"), cases: sccCases("validate") },
    { ...engineOf("SCC, mutating, one pod", scc, "mutate"), cases: sccCases("mutate") },
    { ...engineOf("unmatched, no plugins", empty, "validate"), cases: unmatched },
    { ...engineOf("unmatched, openshift profile", openshift, "validate"), cases: unmatched },
  ];
  const costs = [];
  for (const connections of flags.connections)
    costs.push(...(await measureCosts(subjects, roundSeconds, connections)).map((cost) => ({ ...cost, connections })));
  report.table(`CPU per review, flat out; workers: ${workers}`, costs, {
    connections: ({ connections }) => connections,
    work: ({ name }) => name,
    "CPU µs": ({ cpuUs }) => cpuUs,
    "x floor": ({ multiple }) => multiple,
    "front x floor": ({ multiple, mainThreadUs, cpuUs }) => (multiple * mainThreadUs) / cpuUs,
  });
  report.save({ flags, costs });
}

export const costCommand = new Command("cost")
  .description("CPU per review of several workloads, as multiples of a bare node:https server")
  .addOption(reviewsOption())
  .addOption(flag.connectionsOption())
  .addOption(flag.workersOption())
  .option("--round-seconds <s>", "of load in each round", flag.seconds, 1)
  .action(cost);
