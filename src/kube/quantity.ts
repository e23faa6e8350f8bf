/** How an amount is spelt: `12Mi`, `12M` or `12e6`. */
export type QuantityFormat = "binary" | "decimal" | "exponent";

const SYNTAX = /^([+-]?)(\d*)(?:\.(\d*))?(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d+))?$/;
const DECIMAL_SUFFIXES = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES = ["", "K", "M", "G", "T", "P", "E"];

const UNIT = 1_000_000_000n;
const MILLI = 1_000_000n;
const BINARY_CAP = (2n ** 63n - 1n) * UNIT;

/** Kubernetes has no cap on decimal amounts. This one lies beyond every double, and keeps `1e999999999` cheap. */
const CAP_DIGITS = 400;
const DECIMAL_CAP = 10n ** BigInt(CAP_DIGITS) * UNIT;

/** Even times 2^60, digits past this place can only decide whether the nano-units round up. */
const DECISIVE_PLACES = 9 + 60;

function divideAwayFromZero(dividend: bigint, divisor: bigint): bigint {
  return (dividend + (dividend < 0n ? 1n - divisor : divisor - 1n)) / divisor;
}

/** `digits` × 10^`tens` × `factor` in nano-units, rounded up. The work is bounded whatever the exponent. */
function toNanos(digits: string, tens: number, factor: bigint): bigint {
  const first = digits.search(/[1-9]/);
  if (first < 0) return 0n;
  const wholePlaces = digits.length - first + tens;
  if (wholePlaces > CAP_DIGITS) return DECIMAL_CAP;
  if (wholePlaces <= -DECISIVE_PLACES) return 1n;
  const end = first + wholePlaces + DECISIVE_PLACES;
  const kept = digits.slice(first, end) + (/[1-9]/.test(digits.slice(end)) ? "1" : "");
  const shift = wholePlaces - kept.length + 9;
  const amount = BigInt(kept) * factor;
  return shift >= 0 ? amount * 10n ** BigInt(shift) : divideAwayFromZero(amount, 10n ** BigInt(-shift));
}

function binaryText(value: bigint): string {
  let power = 0;
  for (; value % 1024n === 0n && power < BINARY_SUFFIXES.length - 1; power++) value /= 1024n;
  return power === 0 ? `${value}` : `${value}${BINARY_SUFFIXES[power] ?? ""}i`;
}

function decimalText(nanos: bigint, format: QuantityFormat): string {
  let power = 0;
  for (; nanos % 1000n === 0n; power++) nanos /= 1000n;
  const suffix = format === "exponent" && power !== 3 ? undefined : DECIMAL_SUFFIXES[power];
  return `${nanos}${suffix ?? `e${power * 3 - 9}`}`;
}

/** An exact, immutable amount of a resource, such as `500m` or `1Gi`, with the format in which it prints. */
export class Quantity {
  static readonly ZERO = new Quantity(0n, "decimal");

  readonly format: QuantityFormat;
  /** The amount in billionths, the finest unit that Kubernetes knows. */
  readonly nanos: bigint;

  private constructor(nanos: bigint, format: QuantityFormat) {
    this.nanos = nanos;
    this.format = format;
  }

  /**
   * Reads a string, number or bigint as Kubernetes reads a JSON value; `undefined` if it is no quantity.
   * Amounts round away from zero to billionths. Binary ones stop at 2^63 - 1, others at 10^400.
   */
  static parse(input: unknown): Quantity | undefined {
    if (typeof input !== "string" && typeof input !== "number" && typeof input !== "bigint") return undefined;
    const text = `${input}`.trim();
    const match = text === "" ? null : SYNTAX.exec(text);
    if (!match) return undefined;
    const [, sign, whole = "", fraction = "", binary, decimal = "", exponent] = match;
    const tens = exponent === undefined ? DECIMAL_SUFFIXES.indexOf(decimal) * 3 - 9 : Number(exponent);
    if (Math.abs(tens) > 2 ** 63) return undefined;
    const factor = 1024n ** BigInt(BINARY_SUFFIXES.indexOf(binary ?? ""));
    let nanos = toNanos(whole + fraction, tens - fraction.length, factor);
    let format: QuantityFormat = exponent === undefined ? "decimal" : "exponent";
    if (binary !== undefined) {
      if (nanos > BINARY_CAP) nanos = BINARY_CAP;
      if (nanos === 0n || nanos >= UNIT) format = "binary";
    }
    return new Quantity(sign === "-" ? -nanos : nanos, format);
  }

  /** From whole units: bytes, cores or a count. */
  static fromValue(value: bigint | number, format: QuantityFormat = "decimal"): Quantity {
    return new Quantity(BigInt(value) * UNIT, format);
  }

  /** From whole thousandths, such as millicores. */
  static fromMilliValue(milliValue: bigint | number, format: QuantityFormat = "decimal"): Quantity {
    return new Quantity(BigInt(milliValue) * MILLI, format);
  }

  /** The sum keeps this format, unless this amount is zero. */
  add(other: Quantity): Quantity {
    return new Quantity(this.nanos + other.nanos, this.nanos === 0n ? other.format : this.format);
  }

  /** The difference keeps this format, unless this amount is zero. */
  subtract(other: Quantity): Quantity {
    return new Quantity(this.nanos - other.nanos, this.nanos === 0n ? other.format : this.format);
  }

  compare(other: Quantity): -1 | 0 | 1 {
    if (this.nanos === other.nanos) return 0;
    return this.nanos < other.nanos ? -1 : 1;
  }

  sign(): -1 | 0 | 1 {
    return this.compare(Quantity.ZERO);
  }

  /** Whole units, rounded away from zero. */
  value(): bigint {
    return divideAwayFromZero(this.nanos, UNIT);
  }

  /** Whole thousandths, rounded away from zero. */
  milliValue(): bigint {
    return divideAwayFromZero(this.nanos, MILLI);
  }

  /** The canonical text: no fraction, and the largest suffix that loses nothing. */
  toString(): string {
    const { nanos, format } = this;
    if (nanos === 0n) return "0";
    const isBinary = format === "binary" && nanos % UNIT === 0n && (nanos < 0n ? -nanos : nanos) >= 1024n * UNIT;
    return isBinary ? binaryText(nanos / UNIT) : decimalText(nanos, format);
  }

  toJSON(): string {
    return this.toString();
  }
}

/** Whether two spellings, such as `1Gi` and `1073741824`, are one amount. */
export function sameQuantity(left: unknown, right: unknown): boolean {
  const amount = Quantity.parse(left);
  return amount !== undefined && amount.nanos === Quantity.parse(right)?.nanos;
}
