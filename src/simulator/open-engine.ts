import { resolve } from "node:path";
import { InputError } from "../base/errors.ts";
import { createLogger, type Logger } from "../base/log.ts";
import { loadState, stateSource } from "../cluster/state-source.ts";
import { startLocalEngine, type LocalEngine } from "../engine/local.ts";
import { cloneJson, stringifyJson } from "../kube/json.ts";
import type { KubeObject, StoredObject } from "../kube/objects.ts";
import { loadConfig, resolveConfig, type LoadedConfig } from "../plan/config/load.ts";
import type { ConfigOrigin } from "../plan/config/resolve-policies.ts";
import type { Config } from "../plan/config/schema.ts";
import { withObjects } from "../plan/objects/read.ts";
import { DEFAULT_NAMESPACE } from "../plan/objects/settings.ts";
import type { PlacedDocument } from "../plan/documents/gather.ts";
import { clusterDocuments, readerFor, readPolicies } from "../plan/documents/read.ts";
import type { PolicySpec } from "../plan/spec.ts";
import { openSource } from "../services/open-source.ts";
import { MAX_OBJECT_BYTES } from "../snapshot/memory.ts";
import { patiently } from "./loops/patience.ts";
import { watched } from "./loops/watchdog.ts";
import { sandbox, type Sandbox } from "./sandbox.ts";
import { notingSecrets } from "./secrets/noting.ts";
import { SecretValues } from "../recording/redact/secret-values.ts";
import { definitionFinder, type DefinitionFinder } from "./server/definitions.ts";
import { kindFinder, type KindFinder } from "./server/kinds.ts";
import { findOwnNamespace } from "./server/ungated.ts";

export interface EngineOptions {
  /** The path of a config file, or its content. */
  readonly config: string | object;
  /** What the modules of a config given as content are relative to: the working directory by default. */
  readonly folder?: string;
  /** Where each key of a config given as content was written, for messages. */
  readonly placeOf?: ConfigOrigin["placeOf"];
  /** These run after the config's own. */
  readonly plugins?: readonly PolicySpec[];
  /** The path of a file or folder, or the objects themselves. With no state and no live cluster, the cluster is empty. */
  readonly state?: string | readonly KubeObject[];
  readonly kubeconfig?: string;
  /** With no `state` and no `kubeconfig`, use the cluster of `KUBECONFIG` or of the pod, as `serve` does. */
  readonly live?: boolean;
  /** Adds the admission policies that the API server holds. One in the config takes the place of its namesake. */
  readonly clusterPolicies?: boolean;
  /** Objects that may be put in the sandbox later, and so need room in the snapshot. */
  readonly roomFor?: readonly unknown[];
  /** Plugins to leave out, by name. */
  readonly without?: readonly string[];
  /** Sluice's own namespace, which is never gated. By default, the one that the cluster's registration shows. */
  readonly ownNamespace?: string;
  /** `false` saves the cost of stopping a hook that loops, which then ends the command. */
  readonly cutsLoops?: boolean;
  /** By default, warnings go to standard error. */
  readonly log?: Logger;
}

/** The chain of `serve` over a cluster that it cannot write to. */
export interface OfflineEngine extends Omit<LocalEngine, "close"> {
  readonly config: Config;
  readonly source: Sandbox;
  readonly findKind: KindFinder;
  readonly findDefinition: DefinitionFinder;
  readonly ownNamespace: string | undefined;
  /** Of the Secrets that plugins have been handed. */
  readonly secrets: SecretValues;
  warnOnce(message: string): void;
  close(): Promise<void>;
}

/** How long the start may keep the thread busy. Each object of a state adds a millisecond. */
const START_MS = 15_000;

async function heldPolicies(options: EngineOptions): Promise<PlacedDocument[]> {
  const state = await stateOf(options);
  const source = state
    ? stateSource(state)
    : await openSource({ kubeconfig: options.kubeconfig }, createLogger("warn"));
  const documents = await clusterDocuments(source).finally(() => source.close());
  if (documents.length === 0) throw new InputError("--cluster-policies: the cluster holds no admission policy");
  return documents;
}

async function configOf(options: EngineOptions): Promise<LoadedConfig> {
  const { config, folder = ".", placeOf = () => "config" } = options;
  const held = options.clusterPolicies ? await heldPolicies(options) : [];
  const read = readerFor(options.ownNamespace, (paths, _, settings) => readPolicies(paths, held, settings));
  const site = { namespace: options.ownNamespace };
  if (typeof config === "string") return loadConfig(config, read, site);
  return resolveConfig(config, { folder: resolve(folder), placeOf, site }, read);
}

async function stateOf({ state, kubeconfig, live }: EngineOptions): Promise<StoredObject[] | undefined> {
  if (state === undefined) return live || kubeconfig !== undefined ? undefined : [];
  return typeof state === "string" ? loadState(state) : (cloneJson(state) as StoredObject[]);
}

/** Index keys, defaults and compaction all need room beyond the objects themselves. */
function snapshotMiB(objects: readonly unknown[]): number {
  const bytes = objects.reduce<number>((sum, object) => sum + Buffer.byteLength(stringifyJson(object)) + 1024, 0);
  return Math.ceil((4 * bytes + 3 * MAX_OBJECT_BYTES) / 2 ** 20);
}

export async function openEngine(options: EngineOptions): Promise<OfflineEngine> {
  const { config, spec: configured } = await configOf(options);
  const { log = createLogger(config.logLevel === "info" ? "warn" : config.logLevel), roomFor = [] } = options;
  const state = await stateOf(options);
  const source = sandbox(state ? stateSource(state) : await openSource({ kubeconfig: options.kubeconfig }, log));
  const maxMiB = Math.min(config.snapshot.maxMiB, state ? snapshotMiB([...state, ...roomFor]) : Infinity);
  try {
    const snapshot = { ...config.snapshot, maxMiB };
    // A watch would retry a server that is down. One plain call fails at once.
    if (source.live) await source.discover("");
    const ownNamespace = options.ownNamespace ?? (await findOwnNamespace(source, config.lease.name));
    const whole = await withObjects(configured, source, ownNamespace ?? DEFAULT_NAMESPACE);
    const kept = whole.policies.filter(({ name }) => !options.without?.includes(name));
    const spec = { ...whole, policies: [...kept, ...(options.plugins ?? [])] };
    const secrets = new SecretValues();
    const local = await watched("a plugin's module or index function", START_MS + (state?.length ?? 0), () =>
      startLocalEngine({ spec, source: notingSecrets(source, secrets), snapshot, log, discardsWrites: true }),
    );
    const warned = new Set<string>();
    return {
      ...local,
      warnOnce(message) {
        if (!warned.has(message)) log.warn(message);
        warned.add(message);
      },
      review: patiently((...call) => local.review(...call), options.cutsLoops ?? true),
      config,
      source,
      ownNamespace,
      secrets,
      findDefinition: definitionFinder(source),
      findKind: kindFinder(source, local.links),
      close() {
        local.close();
        return source.close();
      },
    };
  } catch (error) {
    await source.close();
    throw error;
  }
}
