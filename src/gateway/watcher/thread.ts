// The thread that watches the cluster. It writes the snapshot, makes the workers' live calls and runs the controllers.
import type { MessagePort } from "node:worker_threads";
import { planHooks, type HookPlan } from "../../admission/hooks.ts";
import type { Policy } from "../../admission/policy.ts";
import { planRoutes } from "../../admission/routes.ts";
import type { Link } from "../../admission/supervisor.ts";
import { startControllers } from "../../background/controllers.ts";
import { InputError, messageOf } from "../../base/errors.ts";
import { createLogger, type LogLevel } from "../../base/log.ts";
import { assemble } from "../../engine/engine.ts";
import { errorLogger } from "../../engine/error-log.ts";
import { indexesOf } from "../../engine/tables.ts";
import { planLocally } from "../../plan/local.ts";
import { needsOf } from "../../plan/plan.ts";
import type { PlanSpec } from "../../plan/spec.ts";
import { PHASES, type Phase } from "../../sdk/request.ts";
import { Mirror, type SnapshotReport } from "../../services/mirror.ts";
import { openSource, type SourceFlags } from "../../services/open-source.ts";
import { serveCalls } from "../../services/remote-calls.ts";
import type { SnapshotMemory } from "../../snapshot/memory.ts";
import { SnapshotReader } from "../../snapshot/reader.ts";
import type { RouteName } from "../front/target.ts";

const REPORT_MS = 500;
/** Workers count from 1. */
const WATCHER_READER = 0;

export interface WatcherSetup {
  readonly spec: PlanSpec;
  readonly source: SourceFlags;
  readonly snapshot: SnapshotMemory;
  readonly maxStaleSeconds: number;
  readonly logLevel: LogLevel;
}

/** What the front knows of the plugins, which it never loads. */
export interface ChainOutline {
  readonly plugins: readonly { readonly name: string; readonly phases: readonly Phase[] }[];
  readonly routes: readonly RouteName[];
  readonly hasControllers: boolean;
  readonly fingerprint: string;
}

export interface WatcherReport {
  readonly snapshot: SnapshotReport;
  readonly faults: string[];
  /** Absent while a plugin cannot tell from the snapshot which rules it needs. */
  readonly hooks: readonly HookPlan[] | undefined;
}

export type FromWatcher =
  | { type: "failed"; message: string }
  | { type: "started"; outline: ChainOutline }
  | { type: "report"; report: WatcherReport };

export type ToWatcher = { type: "serve"; port: MessagePort } | { type: "lead"; leading: boolean };

function outlineOf(plugins: readonly Policy[]): ChainOutline {
  const routes = planRoutes(plugins).map(({ path, phase }) => ({ path, phase }));
  const twice = routes.find(({ path }, at) => routes.findIndex((other) => other.path === path) !== at);
  if (twice) throw new InputError(`rules of both phases have the path ${twice.path}`);
  return {
    plugins: plugins.map(({ name, phases }) => ({ name, phases })),
    routes,
    fingerprint: "",
    hasControllers: true,
  };
}

function hookPlanner(
  links: readonly Link[],
  onError: (plugin: string, error: unknown) => void,
): () => HookPlan[] | undefined {
  if (!links.some(({ plugin }) => plugin.narrowRules !== undefined)) {
    const fixed = planHooks(links);
    return () => fixed;
  }
  const narrowers = links.map(({ plugin }) => plugin.narrowRules?.bind(plugin));
  return () => {
    let name = "";
    try {
      return planHooks(
        links,
        new Map(
          links.flatMap((link, at) => (narrowers[at] ? [[link.name, link.scope.derive(narrowers[at])] as const] : [])),
        ),
      );
    } catch (error) {
      onError(name, error);
      return undefined;
    }
  };
}

async function watch({ spec, snapshot, maxStaleSeconds, ...setup }: WatcherSetup, port: MessagePort): Promise<void> {
  const post = (message: FromWatcher) => port.postMessage(message);
  const log = createLogger(setup.logLevel);
  const { plan, plugins } = await planLocally(spec);
  const outline = outlineOf(plan.policies);
  const source = await openSource(setup.source, log);
  const mirror = new Mirror(snapshot, { source, maxStaleSeconds, log, signal: new AbortController().signal });
  mirror.hold(needsOf(plan), indexesOf(plan, plugins));

  // Only controllers and narrowed rules read the snapshot here, so without them this thread indexes nothing.
  const needsReader = plan.policies.some((it) => it.hasController || it.narrows);
  const reader = new SnapshotReader(snapshot, WATCHER_READER);
  reader.follow();
  const onError = (_: string | undefined, error: unknown) => errorLogger(log)(undefined, error);
  const onReport = (plugin: string, message: string) => log.warn({ plugin }, message);
  const { links } = await assemble(plan, { reader, plugins, calls: mirror, isLive: false, onReport });
  const hooks = hookPlanner(links, onError);
  // A plugin's module is loaded here too, and what it leaves running must not stop the watches.
  process.on("uncaughtException", (error) => onError(undefined, error));

  const report = () => {
    const state = mirror.report();
    const syncing = needsReader && state.tables.some(({ status }) => status === "syncing");
    reader.catchUp();
    post({ type: "report", report: { snapshot: state, faults: mirror.faults(), hooks: syncing ? undefined : hooks() } });
  };
  post({ type: "started", outline });
  report();
  setInterval(report, REPORT_MS);
  mirror.on("change", () => setImmediate(report));

  let leadership: AbortController | undefined;
  port.on("message", (message: ToWatcher) => {
    if (message.type === "serve") return serveCalls(message.port, mirror);
    leadership?.abort();
    leadership = message.leading ? new AbortController() : undefined;
    const signal = leadership?.signal;
    if (signal) void mirror.settled(needsOf(plan)).then(() => startControllers(links, reader, log, signal));
  });
}

export async function runWatcher(setup: WatcherSetup, port: MessagePort): Promise<void> {
  try {
    await watch(setup, port);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    port.postMessage({ type: "failed", message: messageOf(error) } satisfies FromWatcher);
  }
}
