import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import { startBalancer } from "../../harness/balancer.ts";
import { startCluster } from "../../harness/cluster.ts";
import { PolicyChurn, type Write } from "../../harness/policy-churn.ts";
import { ensureTools } from "../../harness/tools.ts";
import { POLICY_DEFINITIONS } from "../../src/background/policy-definitions.ts";
import { wholeNumber } from "../../src/commands/flags.ts";
import * as flag from "../flags.ts";
import { announce } from "../report/progress.ts";
import { met, Report } from "../report/report.ts";
import { startGateway } from "../servers/gateway.ts";
import { cpuOf, memoryTrend, requireLinux, residentMiB } from "../usage.ts";

const IN_FORCE_MS = 2000;

interface PolicyObjectsFlags extends flag.CommonFlags {
  readonly policies: number;
  readonly rate: number;
  readonly rounds: number;
  readonly workers: number;
}

function tally(writes: readonly Write[]) {
  const wrongAges = writes.flatMap(({ ageMs, isRight, failure }) => (isRight || failure ? [] : (ageMs ?? [])));
  return {
    writes: writes.length,
    due: writes.filter(({ ageMs = 0 }) => ageMs >= IN_FORCE_MS).length,
    causes: writes.flatMap(({ failure }) => failure ?? []),
    late: wrongAges.filter((ms) => ms >= IN_FORCE_MS).length,
    lagMs: Math.max(0, ...wrongAges),
  };
}

async function policyObjects(flags: PolicyObjectsFlags): Promise<void> {
  requireLinux();
  ensureTools("etcd", "kube-apiserver", "kubectl");
  const report = new Report(flags.out, "policy-objects");
  const [cluster, balancer] = await Promise.all([startCluster(), startBalancer()]);
  const namespaces = ["sluice", "shop"].map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } }));
  await cluster.apply([...POLICY_DEFINITIONS, ...namespaces]);
  const args = ["--cert-secret", "sluice/sluice-tls", "--register-url", `https://127.0.0.1:${balancer.port}`];
  const options = { config: { profiles: ["kyverno"] }, kubeconfig: cluster.kubeconfig, workers: flags.workers, args };
  const replicas = [await startGateway(options), await startGateway(options)];
  balancer.setBackends(replicas.map(({ target }) => Number(new URL(target("/").url).port)));

  const samples = replicas.map((): number[] => []);
  const sampling = setInterval(() => replicas.forEach(({ pid }, at) => samples[at]?.push(residentMiB(pid))), 500);
  const cpuMs = () => replicas.reduce((sum, { pid }) => sum + cpuOf(pid).totalUs / 1000, 0);
  const churn = new PolicyChurn(cluster);
  const rounds = [];
  for (let round = 1; round <= flags.rounds; round++) {
    announce(`round ${round} of ${flags.rounds}`);
    const [first, cpuBefore, startedMs] = [churn.writes.length, cpuMs(), performance.now()];
    for (const word of [`first-${round}`, `second-${round}`, undefined]) {
      await churn.set(flags.policies, word, flags.rate);
      await sleep(2 * IN_FORCE_MS);
    }
    const cores = (cpuMs() - cpuBefore) / (performance.now() - startedMs);
    rounds.push({ round, cores, ...tally(churn.writes.slice(first)) });
  }
  await churn.stop();
  clearInterval(sampling);
  const scrapes = await Promise.all(replicas.map((it) => it.metrics()));
  const memory = scrapes.map((metric, at) => ({
    role: metric("sluice_leader") ? "holder" : "other",
    reviews: metric("sluice_reviews_total"),
    replaced: metric("sluice_worker_replacements_total"),
    ...memoryTrend(samples[at] ?? []),
  }));

  report.table(
    `${flags.policies} policies created, changed and deleted in each round, ${flags.rate} a second`,
    rounds,
    {
      round: ({ round }) => round,
      writes: ({ writes }) => writes,
      failed: ({ causes }) => causes.length,
      "2 s or more after a change": ({ due }) => due,
      "of those, wrong": ({ late }) => late,
      "last old verdict: ms": ({ lagMs }) => lagMs,
      "both replicas: cores": ({ cores }) => cores,
    },
  );
  report.table("Resident memory: the peaks of the run's middle and last thirds", memory, {
    replica: ({ role }) => role,
    reviews: ({ reviews }) => reviews,
    "workers replaced": ({ replaced }) => replaced,
    "middle: MiB": ({ middleMiB }) => middleMiB,
    "last: MiB": ({ lastMiB }) => lastMiB,
    level: ({ isFlat }) => met(isFlat),
  });
  report.faults(rounds.map(({ late, causes }) => ({ wrong: late + causes.length, causes })));
  report.save({ flags, rounds, memory, samples });
  await Promise.all(replicas.map((it) => it.stop()));
  await Promise.all([balancer.close(), cluster.stop()]);
}

export const policyObjectsCommand = new Command("policy-objects")
  .description("create, change and delete policy objects under steady writes, with two replicas")
  .option("--policies <n>", "in each round", wholeNumber(1, 10_000), 500)
  .option("--rate <n>", "changes a second", flag.rate, 50)
  .option("--rounds <n>", "how often", wholeNumber(1, 100), 6)
  .addOption(flag.workersOption())
  .action(policyObjects);
