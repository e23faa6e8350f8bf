const QUANTITY = /^([+-]?)(\d{0,30})(?:\.(\d{0,30}))?(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d{1,2}))?$/;

const DECIMAL_EXPONENTS: Record<string, number> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };

/** Enough places to make a whole number of anything that the pattern accepts. */
const SCALE = 130;

function scaled(quantity: unknown): bigint | undefined {
  const match = typeof quantity === "string" || typeof quantity === "number" ? QUANTITY.exec(`${quantity}`) : null;
  if (!match) return undefined;
  const [, sign = "", whole = "", fraction = "", binary, decimal, exponent = "0"] = match;
  const tens = SCALE - fraction.length + (DECIMAL_EXPONENTS[decimal ?? ""] ?? Number(exponent));
  const kibis = binary ? "KMGTPE".indexOf(binary) + 1 : 0;
  return BigInt(`${sign}0${whole}${fraction}`) * 10n ** BigInt(tens) * 1024n ** BigInt(kibis);
}

/** Whether two spellings, such as `1Gi` and `1073741824`, are one amount. */
export function sameQuantity(left: unknown, right: unknown): boolean {
  const amount = scaled(left);
  return amount !== undefined && amount === scaled(right);
}
