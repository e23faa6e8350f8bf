import type { Action, Context } from "../../sdk/index.ts";

/** A request can hold thousands of addresses, and nobody reads that many. */
const MAX_NAMED = 20;

/** Refuses the request for its faults, if it has any, unless the requester holds the right that forgives them. */
export function denyUnlessHeld(
  { can, deny }: Pick<Context, "can" | "deny">,
  right: Action,
  faults: readonly string[],
  code = 403,
): void | Promise<void> {
  if (faults.length === 0) return;
  return can(right).then((held) => {
    if (held) return;
    const { verb, group, resource, subresource, namespace } = right;
    const named = faults.slice(0, MAX_NAMED);
    if (faults.length > MAX_NAMED) named.push(`and ${faults.length - MAX_NAMED} more`);
    const target = `${resource}/${subresource}${group ? ` of ${group}` : ""}`;
    const where = namespace ? `in namespace ${namespace}` : "in the whole cluster";
    deny(`${named.join("; ")}. That needs the right to ${verb} ${target} ${where}`, { code });
  });
}
