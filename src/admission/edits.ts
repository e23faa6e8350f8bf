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
    // Tests hold a built-in plugin to its list. A user's could leave an edit out, which would then be lost.
    const declared = steps.map(({ owner }) => (owner.origin === "built-in" ? owner.plugin.changes : undefined));
    selection = declared.includes(undefined) || selectFields(declared.flatMap((paths) => paths ?? []));
    selections.set(steps, selection);
  }
  return selection;
}

/** Follows what the enforcing mutators of one review do to its object, and who has yet to see it. */
export class Edits {
  readonly #baseline: Baseline;
  #mayShareValues = false;
  /** Of the mutators that may be called again: those that have seen the object as it is, and those that have not. */
  #upToDate: Step<Link>[] = [];
  readonly #outdated: Step<Link>[] = [];
  #beforeCall: Baseline | undefined;

  constructor(
    private readonly request: AdmissionRequest,
    steps: readonly Step<Link>[],
  ) {
    this.#baseline = new Baseline(request.object as JsonObject, changedBy(steps));
  }

  get hasOutdated(): boolean {
    return this.#outdated.length > 0;
  }

  isOutdated(step: Step<Link>): boolean {
    return this.#outdated.includes(step);
  }

  /** Call it before each mutator. */
  handTo({ origin }: Link): void {
    const { request } = this;
    if (this.#mayShareValues)
      request.object = this.#baseline.detachAdditions(request.object as JsonObject) as KubeObject;
    this.#mayShareValues = origin === "module";
    // The built-in plugins are in an order in which each sees all that it needs to.
    const mayOutdate = this.#upToDate.length > 0 && (origin !== "built-in" || this.hasOutdated);
    this.#beforeCall = mayOutdate ? new Baseline(request.object as JsonObject) : undefined;
  }

  /** Call it after each that has judged. */
  takeBack(step: Step<Link>): void {
    if (this.#beforeCall?.patchTo(this.request.object as JsonObject).length) {
      this.#outdated.push(...this.#upToDate);
      this.#upToDate = [];
    }
    if (step.isReinvoked) this.#upToDate.push(step);
  }

  /** Call it once, at the end. */
  patch(): PatchOperation[] {
    return this.#baseline.patchTo(this.request.object as JsonObject);
  }
}
