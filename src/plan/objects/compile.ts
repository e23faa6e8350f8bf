// From one object to a policy that can run, or to why it cannot. The guard and the replicas hold it to the same test.
import { messageOf } from "../../base/errors.ts";
import { isObject, stringifyJson } from "../../kube/json.ts";
import type { StoredObject } from "../../kube/objects.ts";
import type { Plugin } from "../../sdk/plugin.ts";
import { compilePolicy } from "../documents/compile.ts";
import { gatherPolicies, titleOf, type CelPolicy } from "../documents/gather.ts";
import type { PolicySettings } from "../../policies/family.ts";

const KIB = 1024;
/** Every worker compiles a policy between two reviews, so its size is a pause for all. */
const MAX_SPEC_KIB = { cluster: 256, namespaced: 64 };
const MAX_RULES_KIB = 64;
const MAX_MESSAGE = 1000;
const place = "the cluster";

export const REASONS = ["Invalid", "TooLarge", "OverLimit", "Unsupported", "Untrusted"] as const;

export interface Fault {
  readonly reason: (typeof REASONS)[number];
  readonly message: string;
}

export interface Compiled extends CelPolicy {
  readonly plugin: Plugin;
}

export const isFault = (result: object): result is Fault => "reason" in result;

export const specOf = ({ spec }: StoredObject) => (isObject(spec) ? spec : {});

export function sizeFault(object: StoredObject): Fault | undefined {
  const most = object.kind?.startsWith("Namespaced") ? MAX_SPEC_KIB.namespaced : MAX_SPEC_KIB.cluster;
  const size = Math.ceil(Buffer.byteLength(stringifyJson(specOf(object))) / KIB);
  return size > most ? { reason: "TooLarge", message: `spec: it has ${size} KiB, and may have ${most}` } : undefined;
}

/** Never rejects. */
export async function compileObject(
  object: StoredObject,
  exceptions: readonly StoredObject[],
  trust: PolicySettings,
): Promise<Compiled | Fault> {
  const documents = [object, ...exceptions];
  try {
    const tooLarge = sizeFault(object);
    if (tooLarge) return tooLarge;
    const { policies, notices } = gatherPolicies(
      documents.map((it) => ({ object: it, place })),
      trust,
    );
    // An exception is a policy too, which comes after those that it names.
    const [policy] = policies;
    if (!policy)
      return { reason: "Untrusted", message: (notices[0] ?? "").replace(`${place}: ${titleOf(object)}`, "it") };
    const plugin = await compilePolicy(policy.source);
    if (stringifyJson(plugin.rules).length <= MAX_RULES_KIB * KIB) return { ...policy, plugin };
    return { reason: "TooLarge", message: `spec.matchConstraints: its webhook rules exceed ${MAX_RULES_KIB} KiB` };
  } catch (error) {
    const titles = documents.map((it) => `${titleOf(it)}: `);
    const message = [`${place}: `, ...titles].reduce((text, it) => text.replace(it, ""), messageOf(error));
    return { reason: "Invalid", message: message.slice(0, MAX_MESSAGE) };
  }
}

export const lackOf = ({ kind }: StoredObject): Fault => ({
  reason: "Unsupported",
  message: `Sluice does not run the kind ${kind}, so this object has no effect here`,
});
