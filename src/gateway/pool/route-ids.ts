// A request waits under the id of its URL path. Ids outlast plans, since a request may wait while the plan changes.
import type { Phase } from "../../sdk/request.ts";

export interface RouteName {
  readonly path: string;
  readonly phase: Phase;
}

/** The lowest bit is the phase, so a request whose path has left the plan can still be given the whole phase. */
export const phaseOfRoute = (id: number): Phase => (id & 1 ? "validate" : "mutate");

export class RouteIds {
  #known = new Map<string, number>();
  #count = 0;

  /** The path behind each id. */
  assign(routes: readonly RouteName[]): Map<number, string> {
    const keyed = routes.map(({ path, phase }) => {
      const key = phase + path;
      return { key, path, id: this.#known.get(key) ?? ++this.#count * 2 + Number(phase === "validate") };
    });
    this.#known = new Map(keyed.map(({ key, id }) => [key, id]));
    return new Map(keyed.map(({ id, path }) => [id, path]));
  }
}
