// `sluice-gateway/testing`: the chain of `sluice serve` inside a test runner.
import { InputError } from "../../base/errors.ts";
import { asState } from "../../cluster/state-source.ts";
import { objectsAt } from "../../documents/objects.ts";
import { cloneJson } from "../../kube/json.ts";
import { policySpec } from "../../plan/code.ts";
import type { Plugin, PluginFactory } from "../../sdk/plugin.ts";
import { openTester, type ReviewOptions, type ReviewResult, type Tester } from "./tester.ts";

export type { ReviewOptions, ReviewResult, Tester };

export interface TesterOptions {
  /** The path of a config file, or its content, whose modules are then relative to the working directory. */
  readonly config?: string | object;
  /** What a module would export. It runs after the config's plugins, under the name `plugin`, with no exemptions. */
  readonly plugin?: Plugin | PluginFactory;
  /** Given to `plugin`, if that is a function. */
  readonly pluginConfig?: unknown;
  /** The cluster: the path of a file or folder, or the objects. Empty by default. */
  readonly state?: string | readonly object[];
}

/** Checked as a file's would be. An object's index stands in for its line. */
function checkedState(given: readonly object[]) {
  const document = { value: given, file: "state", lineOf: (path: readonly PropertyKey[] = []) => Number(path[0]) };
  const { objects, faults } = objectsAt(document, [], cloneJson(given));
  if (faults[0]) throw faults[0];
  return asState(objects);
}

/**
 * Loads the plugins and the state. The tester holds no thread, timer or socket, so there is nothing to close.
 *
 * @example
 * const tester = await createTester({ plugin, state: "state/" });
 * const { allowed, message, object } = await tester.review(pod, { user: "dana" });
 */
export async function createTester({ config, plugin, pluginConfig, state = [] }: TesterOptions): Promise<Tester> {
  if (!config && !plugin) throw new InputError("createTester needs a config or a plugin");
  const tester = await openTester({
    config: config ?? { version: 1 },
    plugins: plugin
      ? [policySpec({ name: "plugin", place: "createTester", source: { value: plugin }, config: pluginConfig })]
      : [],
    state: typeof state === "string" ? state : checkedState(state),
  });
  return { review: (...call) => tester.review(...call), reconcile: () => tester.reconcile() };
}
