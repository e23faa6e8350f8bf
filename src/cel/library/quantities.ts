import { Quantity } from "../../kube/quantity.ts";
import { spend } from "../budget.ts";
import { fn, type Library, method } from "../overload.ts";
import { BOOL, DOUBLE, INT, opaqueType, STRING } from "../types.ts";
import { CelError, type Int, int, isInt } from "../values/value.ts";
import { comparisons, parser } from "./parsed.ts";
import { SCANS } from "./strings.ts";

/** The API server holds an amount as digits times a power of ten. Some answers depend on which, not on the amount alone. */
interface Amount {
  readonly nanos: bigint;
  /** That power. */
  readonly scale: number;
  /** Whether it holds the digits in 64 bits. */
  readonly isCompact: boolean;
}

const NANO = -9;
const PARTS = /^[+-]?0*(\d*)(?:\.(\d*))?(.*)$/;
const QUANTITY = opaqueType<Amount>("kubernetes.Quantity", { equals: (a, b) => a.nanos === b.nanos });

function amountOf(text: string): Amount | undefined {
  const nanos = text.trim() === text ? Quantity.parse(text)?.nanos : undefined;
  if (nanos === undefined) return undefined;
  const [, whole = "", fraction = "", suffix = ""] = PARTS.exec(text) ?? [];
  const digits = Math.max(whole.length, 1) + fraction.length;
  const isBinary = suffix.endsWith("i");
  const step = "num kMGTPE".indexOf(isBinary ? suffix.charAt(0).replace("K", "k") : suffix || " ") - 3;
  const scale = isBinary ? 0 : (suffix.length > 1 ? Number(suffix.slice(1)) : 3 * step) - fraction.length;
  const isCompact = isBinary ? fraction === "" && digits + 3 * step <= 14 : digits <= 18 && scale >= NANO;
  return { nanos, scale: isCompact ? Math.min(scale, 400) : NANO, isCompact };
}

function digitsOf(nanos: bigint, scale: number): bigint {
  spend(scale - NANO + 10);
  return nanos / 10n ** BigInt(scale - NANO);
}

function sum(left: Amount, right: Amount): Amount {
  const areCompact = left.isCompact && right.isCompact;
  if (areCompact && right.nanos === 0n) return left;
  if (areCompact && left.nanos === 0n) return right;
  const nanos = left.nanos + right.nanos;
  const scale = Math.min(left.scale, right.scale);
  const isCompact = areCompact && [left.nanos, right.nanos, nanos].every((part) => isInt(int(digitsOf(part, scale))));
  return { nanos, scale, isCompact };
}

const fromInt = (value: Int): Amount => ({ nanos: BigInt(value) * 1_000_000_000n, scale: 0, isCompact: true });
const opposite = (amount: Amount): Amount => ({ ...amount, nanos: -amount.nanos });
const order = (left: bigint, right: bigint) => Number(left > right) - Number(left < right);

function asInteger({ nanos, scale, isCompact }: Amount): Int | CelError {
  return isCompact && scale >= 0 ? int(digitsOf(nanos, 0)) : new CelError("the quantity is not held as an integer");
}

function asDouble({ nanos, scale }: Amount): number {
  const power = Number(`1e${Math.abs(scale)}`);
  return Number(digitsOf(nanos, scale)) * (scale < 0 ? 1 / power : power);
}

const quantity = parser("quantity such as 500m or 1Gi", amountOf);

export const QUANTITIES: Library = {
  overloads: [
    fn("quantity", [STRING], QUANTITY, quantity.parse, SCANS),
    fn("isQuantity", [STRING], BOOL, quantity.accepts, SCANS),
    fn("sign", [QUANTITY], INT, ({ nanos }) => order(nanos, 0n)),
    method("isInteger", [QUANTITY], BOOL, (amount) => isInt(asInteger(amount))),
    method("asInteger", [QUANTITY], INT, asInteger),
    method("asApproximateFloat", [QUANTITY], DOUBLE, asDouble),
    method("add", [QUANTITY, QUANTITY], QUANTITY, sum),
    method("add", [QUANTITY, INT], QUANTITY, (left, right) => sum(left, fromInt(right))),
    method("sub", [QUANTITY, QUANTITY], QUANTITY, (left, right) => sum(left, opposite(right))),
    method("sub", [QUANTITY, INT], QUANTITY, (left, right) => sum(left, opposite(fromInt(right)))),
    ...comparisons(QUANTITY, (left, right) => order(left.nanos, right.nanos)),
  ],
};
