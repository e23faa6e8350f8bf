import { Command } from "commander";
import { measureCosts } from "../cost.ts";
import * as flag from "../flags.ts";
import type { Case } from "../generator/case.ts";
import { announce } from "../report/progress.ts";
import { Report } from "../report/report.ts";
import { engineOf, startGateway } from "../servers/gateway.ts";
import { startFloor } from "../servers/peers.ts";
import { requireLinux } from "../usage.ts";
import { creationOf, typicalPod } from "../workloads/pod.ts";
import { POLICY_CASES, POLICY_CONFIG, POLICY_STATE } from "../workloads/pod-policy.ts";
import { SCC_CONFIG, sccCases, sccState } from "../workloads/scc.ts";

interface CostFlags extends flag.CommonFlags {
  readonly workers: number;
  readonly roundSeconds: number;
}

/** A pod's bytes under another resource. It has no namespace, since the quota matches all that do. */
function unmatchedCase(): Case {
  const review = creationOf(typicalPod());
  const resource = { group: "example.com", version: "v1", resource: "widgets" };
  const request = { ...review.request, resource, requestResource: resource, namespace: undefined };
  return { name: "unmatched", review: { ...review, request }, allowed: true };
}

async function cost(flags: CostFlags): Promise<void> {
  requireLinux();
  const { workers, roundSeconds } = flags;
  const report = new Report(flags.out, "cost");
  announce("Starting the servers");
  const state = await sccState();
  const policy = await startGateway({ config: POLICY_CONFIG, state: POLICY_STATE, workers });
  const scc = await startGateway({ config: SCC_CONFIG, state, workers });
  const empty = await startGateway({ config: { plugins: [] }, state, workers });
  const openshift = await startGateway({ config: { profiles: ["openshift"] }, state, workers });
  const subjects = [
    { ...(await startFloor()), cases: POLICY_CASES },
    { ...engineOf("pod policy", policy, "validate"), cases: POLICY_CASES },
    { ...engineOf("SCC, validating", scc, "validate"), cases: sccCases("validate") },
    { ...engineOf("SCC, mutating", scc, "mutate"), cases: sccCases("mutate") },
    { ...engineOf("unmatched, no plugins", empty, "validate"), cases: [unmatchedCase()] },
    { ...engineOf("unmatched, openshift profile", openshift, "validate"), cases: [unmatchedCase()] },
  ];
  const costs = await measureCosts(subjects, roundSeconds);
  report.table(`CPU per review, flat out; workers: ${workers}`, costs, {
    work: ({ name }) => name,
    "CPU µs": ({ cpuUs }) => cpuUs,
    "x floor": ({ multiple }) => multiple,
    "front x floor": ({ multiple, mainThreadUs, cpuUs }) => (multiple * mainThreadUs) / cpuUs,
  });
  report.save({ flags, costs });
}

export const costCommand = new Command("cost")
  .description("CPU per review of several workloads, as multiples of a bare node:https server")
  .addOption(flag.workersOption())
  .option("--round-seconds <s>", "of load in each round", flag.seconds, 1)
  .action(cost);
