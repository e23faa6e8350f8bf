// Judges a trial once, and watches which plugin does what.
import type { Chain } from "../../admission/chain.ts";
import { whenEnded, wrapHooks } from "../../sdk/decorator.ts";
import { diff, type PatchOperation } from "../../admission/patch.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import { REVIEW_VERSIONS } from "../../admission/response.ts";
import type { Verdict } from "../../admission/verdict.ts";
import { cloneJson, isObject, own, parseJson, stringifyJson } from "../../kube/json.ts";
import { admit } from "../admit.ts";
import { ManifestFault } from "../manifest-fault.ts";
import type { OfflineEngine } from "../open-engine.ts";
import { locate } from "../../recording/pointer.ts";
import { withStandIns } from "../../recording/redact/stand-ins.ts";
import type { Trial } from "./trial.ts";

export interface Run {
  readonly verdict: Verdict;
  readonly ran: ReadonlySet<string>;
  /** The paths that each mutator changed. */
  readonly edits: readonly { readonly plugin: string; readonly path: string }[];
  /** The removed values that plugins looked at. */
  readonly reads: readonly { readonly plugin: string; readonly pointer: string }[];
}

class Observer implements Omit<Run, "verdict"> {
  readonly ran = new Set<string>();
  readonly edits: Run["edits"][number][] = [];
  readonly reads: Run["reads"][number][] = [];
  #running: string | undefined;

  /** Skips the plugins that another call of the same request had, so that a review is compared with its like. */
  chain(plain: Chain, skipped: readonly string[] = []): Chain {
    const links = plain.links.map(({ name, plugin, scope }) => ({
      name,
      scope,
      plugin: wrapHooks(plugin, (hook, phase) => (request, context) => {
        if (skipped.includes(name)) return;
        const before = phase === "mutate" ? cloneJson(request.object) : null;
        this.ran.add((this.#running = name));
        return whenEnded(
          () => hook(request, context),
          (thrown) => {
            this.#running = undefined;
            if (thrown) throw thrown.error;
            if (before && isObject(request.object))
              for (const { path } of diff(before, request.object)) this.edits.push({ plugin: name, path });
          },
        );
      }),
    }));
    return { ...plain, links };
  }

  watch(request: AdmissionRequest, pointer: string, other?: (standIn: string) => string): void {
    const place = locate({ request }, pointer);
    let value = place && own(place.parent, place.key);
    if (!place || typeof value !== "string") return;
    if (other) value = withStandIns(value, other);
    let isOriginal = true;
    Object.defineProperty(place.parent, place.key, {
      get: () => {
        const plugin = this.#running;
        const last = this.reads.at(-1);
        if (isOriginal && plugin && (last?.plugin !== plugin || last.pointer !== pointer))
          this.reads.push({ plugin, pointer });
        return value;
      },
      set: (next: unknown) => {
        isOriginal &&= next === value;
        value = next;
      },
    });
  }
}

/** As a caller would get it, and as it was recorded. */
const asSent = (patch: Verdict["patch"]) => (patch ? (parseJson(stringifyJson(patch)) as PatchOperation[]) : []);

/** Both phases. Like the audit log, the verdict's patch strings together those of the single calls. */
async function throughServer(engine: OfflineEngine, chain: Chain, request: AdmissionRequest): Promise<Verdict> {
  const { object, operation, subResource, namespace, userInfo, dryRun } = request;
  const patch: PatchOperation[] = [];
  const observed: OfflineEngine = {
    ...engine,
    async review(path, sent, timeoutMs) {
      const verdict = await engine.review(path, Object.assign(sent, { userInfo, dryRun }), timeoutMs, chain);
      patch.push(...asSent(verdict.patch));
      return verdict;
    },
  };
  const asReview = () => admit(observed, { apiVersion: REVIEW_VERSIONS[0], kind: "AdmissionReview", request });
  // A new object also goes through the server's own mutators, unless its kind is unknown to the state.
  const {
    allowed,
    code = 403,
    message = "",
    plugin,
    fault,
  } = await (object && operation === "CREATE" && !subResource
    ? admit(observed, object, { namespace, pod: false }).catch((error: unknown) =>
        error instanceof ManifestFault ? asReview() : Promise.reject(error),
      )
    : asReview());
  return allowed ? { allowed, patch } : { allowed, refusal: { code, message, plugin, fault } };
}

/** `other` gives what to try in the place of each removed value. The trial is left as it is. */
export async function run(engine: OfflineEngine, trial: Trial, other?: (standIn: string) => string): Promise<Run> {
  const observer = new Observer();
  const chain = observer.chain(engine.chain, trial.elsewhere);
  const request = cloneJson(trial.request);
  for (const pointer of trial.removed ?? []) observer.watch(request, pointer, other);
  const verdict = await (trial.phase
    ? engine.review(`/${trial.phase}`, request, undefined, chain)
    : throughServer(engine, chain, request));
  const { ran, edits, reads } = observer;
  return { verdict: { ...verdict, patch: asSent(verdict.patch) }, ran, edits, reads };
}
