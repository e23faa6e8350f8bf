// OpenShift runs its own controllers for namespace ranges and quota usage. There, ours must stand down.
import type { ClusterContext } from "../../sdk/index.ts";

type Discovery = Pick<ClusterContext, "discover">;

/** Sluice installs neither. The first is served by OpenShift's own API server; the second is its allocator's record. */
const SIGNS = [
  { group: "project.openshift.io", resource: "projects" },
  { group: "security.internal.openshift.io", resource: "rangeallocations" },
];

const KEEP_MS = 60_000;

const answers = new WeakMap<Discovery, { real: boolean; expiresMs: number }>();

/** Cheap enough for every pass of a controller. If discovery fails it throws, so a doubt never reads as "no". */
export async function isRealOpenShift(context: Discovery): Promise<boolean> {
  const known = answers.get(context);
  if (known && performance.now() < known.expiresMs) return known.real;
  const found = await Promise.all(
    SIGNS.map(async ({ group, resource }) => (await context.discover(group)).some((it) => it.resource === resource)),
  );
  const real = found.includes(true);
  answers.set(context, { real, expiresMs: performance.now() + KEEP_MS });
  return real;
}
