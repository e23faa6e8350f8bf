// Builds plans for `serve`. A plugin's new code first runs on a thread that is then thrown away, so it can do no harm by loading.
import { setTimeout as sleep } from "node:timers/promises";
import { InputError, messageOf } from "../base/errors.ts";
import type { Logger } from "../base/log.ts";
import { isCel } from "../plan/code.ts";
import { buildPlan, type Describe, type Plan } from "../plan/plan.ts";
import type { PlanSpec, PolicyCode } from "../plan/spec.ts";
import { CelDescriber, startDescriber } from "./cel-describer.ts";

const LOAD_SECONDS = 120;
const LOOK_MS = 25;
/** Beyond a worker's limit: the thread itself, and what others add to the process meanwhile. */
const GROWTH_ALLOWANCE_MIB = 256;

class Describer {
  readonly #thread = startDescriber();

  async describe(code: PolicyCode, heapMiB: number, signal: AbortSignal) {
    const done = new AbortController();
    try {
      return await Promise.race([this.#thread.remote.describe(code), watchLoading(heapMiB, signal, done.signal)]);
    } catch (error) {
      signal.throwIfAborted();
      const cause = this.#thread.remote.$closed ? "it ended its thread while it was loaded" : messageOf(error);
      throw new InputError(
        (error as Error).name === "InputError" ? cause : `${code.place}: plugin ${code.name}: ${cause}`,
      );
    } finally {
      done.abort();
    }
  }

  close(): void {
    this.#thread.close();
  }
}

async function watchLoading(heapMiB: number, unwanted: AbortSignal, done: AbortSignal): Promise<never> {
  const mostBytes = process.memoryUsage.rss() + (heapMiB + GROWTH_ALLOWANCE_MIB) * 2 ** 20;
  for (let looks = 0; looks < (LOAD_SECONDS * 1000) / LOOK_MS; looks++) {
    await sleep(LOOK_MS, undefined, { signal: done });
    unwanted.throwIfAborted();
    if (process.memoryUsage.rss() > mostBytes) throw new Error("it took more than limits.workerHeapMiB to load");
  }
  throw new Error(`it did not load in ${LOAD_SECONDS} s`);
}

export class Planner {
  /** The last that was built, in force or not. */
  latest: Plan | undefined;
  readonly cel = new CelDescriber();

  constructor(private readonly log: Logger) {}

  /** A plan that cannot be built is an `InputError`. Abort one build before beginning the next. */
  async build(spec: PlanSpec, heapMiB: number, signal: AbortSignal): Promise<Plan> {
    let describer: Describer | undefined;
    try {
      const known = new Set(this.latest?.policies.map(({ key }) => key));
      const described = await this.cel.describeAll(spec.policies.filter((it) => isCel(it) && !known.has(it.key)));
      signal.throwIfAborted();
      const describe: Describe = async (code) => {
        const declaration = described.get(code.key);
        if (typeof declaration === "string") throw new InputError(declaration);
        return declaration ?? (describer ??= new Describer()).describe(code, heapMiB, signal);
      };
      const plan = await buildPlan(spec, describe, this.latest);
      signal.throwIfAborted();
      const told = new Set(this.latest?.notices);
      for (const notice of plan.notices ?? []) if (!told.has(notice)) this.log.warn(notice);
      return (this.latest = plan);
    } finally {
      describer?.close();
    }
  }
}
