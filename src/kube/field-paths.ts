/** A set of fields, as a tree. `true` is the whole value. */
export type Selection = true | Map<string, Selection>;

function select(paths: readonly (readonly string[])[]): Selection {
  if (paths.some((path) => path.length === 0)) return true;
  const below = (head: string) => select(paths.filter((path) => path[0] === head).map((path) => path.slice(1)));
  return new Map(paths.map(([head = ""]) => [head, below(head)]));
}

/** From dotted paths such as `spec.containers.image`. */
export const selectFields = (paths: readonly string[]): Selection => select(paths.map((path) => path.split(".")));
