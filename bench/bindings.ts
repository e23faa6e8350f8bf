import { Command } from "commander";
import { verdictAnswer } from "../src/admission/answers.ts";
import { parseReview } from "../src/admission/parse-review.ts";
import { createLogger } from "../src/base/log.ts";
import { stateSource } from "../src/cluster/state-source.ts";
import { type LocalEngine, startLocalEngine } from "../src/engine/local.ts";
import { resolveConfig } from "../src/plan/config/load.ts";
import { type CommonFlags, seconds } from "./flags.ts";
import { met, Report } from "./report/report.ts";
import { median } from "./statistics.ts";
import { bindingCase, type BindingKind, BINDINGS_PER_USER, rancherState } from "./workloads/rancher.ts";

const [FEW, MANY] = [1000, 100_000];
const TARGET_RATIO = 1.5;
const ROUNDS = 9;
const WARM_UP_ROUNDS = 2;
/** Twice what a worker keeps of derived values, so that each of these callers is forgotten before its next turn. */
const UNREMEMBERED_CALLERS = 4096;

/** A prime, which scatters the callers over all users. */
const STRIDE = 7919;

interface Site {
  readonly users: number;
  readonly engine: LocalEngine;
}

async function startSite(bindings: number): Promise<Site> {
  const users = bindings / BINDINGS_PER_USER;
  const { config, spec } = await resolveConfig(
    { version: 1, profiles: ["rancher"] },
    { folder: ".", placeOf: () => "bench" },
  );
  const source = stateSource(rancherState(users));
  return {
    users,
    engine: await startLocalEngine({ spec, source, snapshot: config.snapshot, log: createLogger("warn") }),
  };
}

/** Returns a function that judges for a while, and gives the CPU microseconds of each review. */
function createRound({ users, engine }: Site, kind: BindingKind, callers: number) {
  const bodies = Array.from({ length: callers }, (_, at) =>
    JSON.stringify(bindingCase(kind, (at * STRIDE) % users, at).review),
  );
  let turn = 0;
  return async (durationMs: number) => {
    const [firstTurn, before, endMs] = [turn, process.cpuUsage(), performance.now() + durationMs];
    do {
      const { version, request } = parseReview(bodies[turn++ % callers] ?? "");
      const verdict = await engine.review("/validate", request);
      if (!verdict.allowed) throw new Error(`a binding was refused: ${verdict.refusal?.message}`);
      verdictAnswer(version, request.uid, verdict);
    } while (performance.now() < endMs);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / (turn - firstTurn);
  };
}

/** The two sizes take turns, so that a change in the machine's load touches both. */
async function compare(few: Site, many: Site, kind: BindingKind, callers: number, totalSeconds: number) {
  const [timeFew, timeMany] = [createRound(few, kind, callers), createRound(many, kind, callers)];
  const durationMs = (totalSeconds * 1000) / ROUNDS / 2;
  const rounds: { fewUs: number; manyUs: number }[] = [];
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    const times = { fewUs: await timeFew(durationMs), manyUs: await timeMany(durationMs) };
    if (round >= 0) rounds.push(times);
  }
  return {
    kind,
    callers,
    fewUs: median(rounds.map(({ fewUs }) => fewUs)),
    manyUs: median(rounds.map(({ manyUs }) => manyUs)),
    ratio: median(rounds.map(({ fewUs, manyUs }) => manyUs / fewUs)),
  };
}

async function bindings(flags: CommonFlags & { seconds: number }): Promise<void> {
  const report = new Report(flags.out, "bindings");
  const [few, many] = [await startSite(FEW), await startSite(MANY)];
  const rows = [];
  for (const kind of ["ClusterRoleTemplateBinding", "ProjectRoleTemplateBinding"] as const) {
    for (const callers of [1, UNREMEMBERED_CALLERS]) rows.push(await compare(few, many, kind, callers, flags.seconds));
  }
  for (const { engine } of [few, many]) engine.close();
  report.table(`CPU per review on one thread, by the bindings in the cluster: median of ${ROUNDS} rounds`, rows, {
    review: ({ kind }) => kind,
    caller: ({ callers }) => (callers === 1 ? "the same" : "new each time"),
    "1,000: µs": ({ fewUs }) => fewUs,
    "100,000: µs": ({ manyUs }) => manyUs,
    ratio: ({ ratio }) => ratio,
    [`at most ${TARGET_RATIO}`]: ({ ratio }) => met(ratio <= TARGET_RATIO),
  });
  report.save({ flags, rows });
}

export const bindingsCommand = new Command("bindings")
  .description("compare the cost of a Rancher binding's review among 1,000 and 100,000 bindings")
  .option("--seconds <s>", "for each row", seconds, 6)
  .action(bindings);
