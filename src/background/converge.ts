// Runs controllers until they have nothing more to do, for tests.
import { setImmediate } from "node:timers/promises";
import { messageOf } from "../base/errors.ts";
import { qualifiedName } from "../kube/objects.ts";
import { MAX_TIMER_MS } from "./queue.ts";
import { Reconciler, type ReconcilerOptions, type Run } from "./reconciler.ts";
import { keyOf, textOf } from "./wakes.ts";

const MAX_ROUNDS = 100;
const MAX_RUNS = 100_000;
const MAX_TRIES = 5;

/** Failed keys join the next round rather than wait. */
const PACE = {
  rate: { runs: Infinity, windowMs: MAX_TIMER_MS },
  backoff: { firstMs: MAX_TIMER_MS, lastMs: MAX_TIMER_MS },
  timeoutSeconds: 10,
};

export interface NamedController extends Pick<ReconcilerOptions, "controller" | "reads" | "scope" | "reader"> {
  readonly name: string;
}

export class ControllerFault extends Error {
  constructor(
    readonly plugin: string,
    message: string,
    cause?: unknown,
  ) {
    super(message, { cause });
  }
}

function start({ name, scope, controller, ...rest }: NamedController) {
  const failures = new Map<string, number>();
  let fatal: Error | undefined;
  const on = (key: string) => {
    const { name: object, namespace } = keyOf(key);
    return `the controller of ${name}${object ? `, on ${qualifiedName(object, namespace)},` : ""}`;
  };
  const fail = (who: string, cause: unknown) =>
    (fatal ??= new ControllerFault(name, `${who} failed: ${messageOf(cause)}`, cause));
  function onRun({ key, result, error }: Run): void {
    const text = textOf(key);
    if (result === "success" || result === "requeue") return void failures.delete(text);
    failures.set(text, (failures.get(text) ?? 0) + 1);
    if (result === "timeout" || failures.get(text) === MAX_TRIES) fail(on(text), error);
  }
  const reconciler = new Reconciler({
    ...rest,
    ...PACE,
    onRun,
    controller,
    // Only other runs can change the state, so they get one turn.
    scope: { ...scope, waitFor: (probe) => setImmediate().then(() => scope.waitFor(probe, 0)) },
    requeues: false,
  });
  /** The keys of the next round. */
  function due(): string[] {
    rest.reader.catchUp();
    const woken = reconciler.wakes.take((error) => fail(`keysFor of ${name}`, error));
    if (fatal) throw fatal;
    return [...new Set([...woken, ...failures.keys()])];
  }
  return { name, reconciler, due, on };
}

/** Each round runs the keys that the last one woke. No time passes, so neither a requeue nor an interval comes due. */
export async function converge(controllers: readonly NamedController[]): Promise<void> {
  const started = controllers.map(start);
  try {
    let work = started.map((it) => ({ ...it, keys: it.reconciler.wakes.all() }));
    for (let round = 0, runs = 0; ; round++) {
      const busy = work.find(({ keys }) => keys.length > 0);
      if (!busy) return;
      if (round > 0) runs += work.reduce((sum, { keys }) => sum + keys.length, 0);
      if (round === MAX_ROUNDS || runs > MAX_RUNS)
        throw new ControllerFault(
          busy.name,
          `${busy.on(busy.keys[0] ?? "")} does not converge: after ${round} rounds, writes still wake it`,
        );
      for (const { reconciler, keys } of work) for (const key of keys) reconciler.queue.add(key);
      await Promise.all(work.map(({ reconciler }) => reconciler.queue.idle()));
      work = started.map((it) => ({ ...it, keys: it.due() }));
    }
  } finally {
    for (const { reconciler } of started) reconciler.close();
  }
}
