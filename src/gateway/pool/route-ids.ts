// A request waits under the id of its route. Ids outlast plans, since a request may wait while the plan changes.
import type { Phase } from "../../sdk/request.ts";

export interface RouteName {
  readonly path: string;
  readonly phase: Phase;
  /** For a webhook that another plan registered: the policies that answer it. */
  readonly policies?: readonly string[];
  /** Its webhook cannot block, so no policy may enforce on it. */
  readonly isTrial?: boolean;
}

/** The lowest bits of the number that a request waits under. With the phase there, one whose route is gone gets the whole. */
export const RouteBit = { validates: 1, isTrial: 2, isUnverified: 4, isRehearsal: 8 } as const;
const ID_STEP = 16;

export const phaseOfRoute = (route: number): Phase => (route & RouteBit.validates ? "validate" : "mutate");
export const idOfRoute = (route: number) => route & ~(RouteBit.isTrial | RouteBit.isUnverified);

export interface NumberedRoutes {
  readonly ids: ReadonlyMap<string, number>;
  readonly names: ReadonlyMap<number, RouteName>;
}

export class RouteIds {
  #known = new Map<string, number>();
  #count = 0;

  /** A key keeps its id for as long as it is in each call. */
  assign(routes: ReadonlyMap<string, RouteName>): NumberedRoutes {
    const numbered = [...routes].map(([key, name]) => {
      const id = this.#known.get(name.phase + key) ?? ++this.#count * ID_STEP + Number(name.phase === "validate");
      return { key, name, id };
    });
    this.#known = new Map(numbered.map(({ key, name, id }) => [name.phase + key, id]));
    return {
      ids: new Map(numbered.map(({ key, id }) => [key, id])),
      names: new Map(numbered.map(({ id, name }) => [id, name])),
    };
  }
}
