// Amounts by resource name, as in a quota's `hard` and `used` or a container's `requests`.
import { Refusal, shape } from "../../../sdk/index.ts";
import { Quantity } from "../../../sdk/kube.ts";

export type Amounts = ReadonlyMap<string, Quantity>;

export const resourceList = shape.map(shape.nullable(shape.stringOrNumber));

export type ResourceList = shape.Infer<typeof resourceList>;

export const NOTHING: Amounts = new Map();

export const ONE = Quantity.fromValue(1);

/** `field` is where the list lies, for the refusal of a malformed amount. */
export function parseAmounts(list: ResourceList | null | undefined, field: string): Amounts {
  const amounts = new Map<string, Quantity>();
  for (const [name, text] of Object.entries(list ?? {})) {
    const amount = Quantity.parse(text ?? 0);
    if (!amount) throw new Refusal(`${field}[${name}]: ${JSON.stringify(`${text}`.slice(0, 64))} is no quantity`, 400);
    amounts.set(name, amount);
  }
  return amounts;
}

export function printAmounts(amounts: Amounts): Record<string, string> {
  return Object.fromEntries([...amounts].map(([name, amount]) => [name, amount.toString()]));
}

function merge(lists: readonly Amounts[], join: (held: Quantity, next: Quantity) => Quantity): Amounts {
  const merged = new Map<string, Quantity>();
  for (const amounts of lists) {
    for (const [name, amount] of amounts) {
      const held = merged.get(name);
      merged.set(name, held ? join(held, amount) : amount);
    }
  }
  return merged;
}

export const sum = (lists: readonly Amounts[]) => merge(lists, (held, next) => held.add(next));

export const largest = (lists: readonly Amounts[]) =>
  merge(lists, (held, next) => (next.compare(held) > 0 ? next : held));

export function only(amounts: Amounts, keep: (name: string, amount: Quantity) => boolean): Amounts {
  return new Map([...amounts].filter(([name, amount]) => keep(name, amount)));
}

/** Subtracts, and stops at zero. */
export function less(amounts: Amounts, taken: Amounts): Amounts {
  return new Map(
    [...amounts].map(([name, amount]) => {
      const rest = amount.subtract(taken.get(name) ?? Quantity.ZERO);
      return [name, rest.sign() > 0 ? rest : Quantity.ZERO];
    }),
  );
}

/** By how much `amounts` passes `base`, for the resources where it does. */
export const excess = (amounts: Amounts, base: Amounts) => only(less(amounts, base), (_, rest) => rest.sign() > 0);
