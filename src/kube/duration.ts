const NANOSECONDS: Readonly<Record<string, bigint>> = {
  ns: 1n,
  us: 1000n,
  µs: 1000n,
  μs: 1000n,
  ms: 1_000_000n,
  s: 1_000_000_000n,
  m: 60_000_000_000n,
  h: 3_600_000_000_000n,
};

const TERM = /(?=\.?\d)0*(\d{0,19})(?:\.(\d{0,30})\d*)?(ns|us|µs|μs|ms|s|m|h)/y;

/** A duration as Go reads it, such as `1h30m` or `-1.5s`, in nanoseconds. `undefined` if it is none, or overflows 64 bits. */
export function parseGoDuration(text: string): bigint | undefined {
  const unsigned = text.replace(/^[+-]/, "");
  if (unsigned === "0") return 0n;
  let total = 0n;
  TERM.lastIndex = 0;
  do {
    const term = TERM.exec(unsigned);
    if (!term) return undefined;
    const [, whole = "", fraction = "", unit = ""] = term;
    total += (BigInt(whole + fraction) * (NANOSECONDS[unit] ?? 0n)) / 10n ** BigInt(fraction.length);
  } while (TERM.lastIndex < unsigned.length);
  const signed = text.startsWith("-") ? -total : total;
  return BigInt.asIntN(64, signed) === signed ? signed : undefined;
}
