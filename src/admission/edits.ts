import { selectFields, type Selection } from "../kube/field-paths.ts";
import type { JsonObject } from "../kube/json.ts";
import type { KubeObject } from "../kube/objects.ts";
import type { AdmissionRequest } from "../sdk/request.ts";
import { Baseline } from "./baseline.ts";
import type { PatchOperation } from "./patch.ts";
import type { Step } from "./routes.ts";
import type { Link } from "./supervisor.ts";

const selections = new WeakMap<readonly Step<Link>[], Selection>();

/** What these mutators may change between them. A route returns the same list of steps each time, so this is kept. */
function changedBy(steps: readonly Step<Link>[]): Selection {
  let selection = selections.get(steps);
  if (!selection) {
    const declared = steps.map(({ owner }) => owner.plugin.changes);
    selection = declared.includes(undefined) || selectFields(declared.flatMap((paths) => paths ?? []));
    selections.set(steps, selection);
  }
  return selection;
}

/** Follows what the enforcing mutators of one review do to its object. */
export class Edits {
  readonly #baseline: Baseline;
  #mayShareValues = false;

  constructor(
    private readonly request: AdmissionRequest,
    steps: readonly Step<Link>[],
  ) {
    this.#baseline = new Baseline(request.object as JsonObject, changedBy(steps));
  }

  /** Call it before each mutator. */
  handTo(mutator: Link): void {
    const { request } = this;
    if (this.#mayShareValues)
      request.object = this.#baseline.detachAdditions(request.object as JsonObject) as KubeObject;
    this.#mayShareValues = !mutator.isBuiltIn;
  }

  /** Call it once, at the end. */
  patch(): PatchOperation[] {
    return this.#baseline.patchTo(this.request.object as JsonObject);
  }
}
