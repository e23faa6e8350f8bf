import { Command } from "commander";
import { verdictAnswer } from "../../src/admission/answers.ts";
import { parseReview } from "../../src/admission/parse-review.ts";
import { createLogger } from "../../src/base/log.ts";
import { stateSource } from "../../src/cluster/state-source.ts";
import { type LocalEngine, startLocalEngine } from "../../src/engine/local.ts";
import { resolveConfig } from "../../src/plan/config/load.ts";
import { type CommonFlags, seconds } from "../flags.ts";
import { type Case, checkVerdict } from "../generator/case.ts";
import { Report } from "../report/report.ts";
import { median } from "../statistics.ts";
import { privilegedCase, SCC_CONFIG, sccState, typicalCase } from "../workloads/scc.ts";

const ROUNDS = 9;
const WARM_UP_ROUNDS = 3;

/** Mean microseconds of each stage. The check of the answer is not timed. */
async function timeRound(engine: LocalEngine, path: string, expected: Case, durationMs: number) {
  const body = Buffer.from(JSON.stringify(expected.review));
  let [reviews, parseMs, chainMs, encodeMs] = [0, 0, 0, 0];
  for (const endMs = performance.now() + durationMs; reviews === 0 || performance.now() < endMs; reviews++) {
    const started = performance.now();
    const { version, request } = parseReview(body.toString());
    const parsed = performance.now();
    const verdict = await engine.review(path, request);
    const judged = performance.now();
    const answer = verdictAnswer(version, request.uid, verdict);
    encodeMs += performance.now() - judged;
    chainMs += judged - parsed;
    parseMs += parsed - started;
    const { outcome, cause } = checkVerdict(answer, expected, request.uid);
    if (outcome !== "right") throw new Error(`the answer is not right: ${cause}`);
  }
  const mean = (ms: number) => (ms * 1000) / reviews;
  return {
    parse: mean(parseMs),
    chain: mean(chainMs),
    encode: mean(encodeMs),
    total: mean(parseMs + chainMs + encodeMs),
  };
}

async function timeCase(engine: LocalEngine, path: string, expected: Case, totalSeconds: number) {
  const rounds: Awaited<ReturnType<typeof timeRound>>[] = [];
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    const times = await timeRound(engine, path, expected, (totalSeconds * 1000) / ROUNDS);
    if (round >= 0) rounds.push(times);
  }
  const totals = rounds.map(({ total }) => total);
  return {
    name: expected.name,
    bytes: JSON.stringify(expected.review).length,
    parseUs: median(rounds.map(({ parse }) => parse)),
    chainUs: median(rounds.map(({ chain }) => chain)),
    encodeUs: median(rounds.map(({ encode }) => encode)),
    totalUs: median(totals),
    fastestUs: Math.min(...totals),
    slowestUs: Math.max(...totals),
  };
}

async function micro(flags: CommonFlags & { seconds: number }): Promise<void> {
  const report = new Report(flags.out, "micro");
  const { config, spec } = await resolveConfig({ version: 1, ...SCC_CONFIG }, { folder: ".", placeOf: () => "bench" });
  const source = stateSource(await sccState());
  const engine = await startLocalEngine({ spec, source, snapshot: config.snapshot, log: createLogger("warn") });
  const rows = [
    await timeCase(engine, "/validate", typicalCase("validate"), flags.seconds),
    await timeCase(engine, "/mutate", typicalCase("mutate"), flags.seconds),
    await timeCase(engine, "/mutate", privilegedCase("mutate"), flags.seconds),
  ];
  engine.close();
  report.table(`SecurityContextConstraints on one thread, raw body to answer: median of ${ROUNDS} rounds`, rows, {
    review: ({ name }) => name,
    bytes: ({ bytes }) => bytes,
    "parse µs": ({ parseUs }) => parseUs,
    "chain µs": ({ chainUs }) => chainUs,
    "encode µs": ({ encodeUs }) => encodeUs,
    "total µs": ({ totalUs }) => totalUs,
    "best round": ({ fastestUs }) => fastestUs,
    "worst round": ({ slowestUs }) => slowestUs,
    "reviews/s": ({ totalUs }) => 1e6 / totalUs,
  });
  report.save({ flags, rows });
}

export const microCommand = new Command("micro")
  .description("time the hot path on one thread: parse, chain and encode")
  .option("--seconds <s>", "for each review", seconds, 3)
  .action(micro);
