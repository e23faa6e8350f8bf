// npm's semver allows more spellings than the API server, and smaller numbers.
import { spend } from "../budget.ts";
import { fn, type Library, method } from "../overload.ts";
import { BOOL, INT, opaqueType, STRING } from "../types.ts";
import { int } from "../values/value.ts";
import { comparisons, parser } from "./parsed.ts";
import { SCANS } from "./strings.ts";

type Part = bigint | string;

interface Version {
  readonly numbers: readonly bigint[];
  readonly prerelease: readonly Part[];
  readonly length: number;
}

const SYNTAX = /^(\d+\.\d+\.\d+)(?:-([\dA-Za-z.-]+))?(?:\+([\dA-Za-z.-]+))?$/;
const isDigits = (part: string) => /^\d*$/.test(part);
const isNumber = (part: string) => /^(?:0|[1-9]\d{0,19})$/.test(part) && BigInt(part) < 2n ** 64n;

function versionOf(text: string): Version | undefined {
  const [, release, prerelease, build] = SYNTAX.exec(text) ?? [];
  if (release === undefined || build?.split(".").includes("")) return undefined;
  const numbers = release.split(".");
  const parts = prerelease?.split(".") ?? [];
  if (!numbers.concat(parts).filter(isDigits).every(isNumber)) return undefined;
  const typed = parts.map((part) => (isDigits(part) ? BigInt(part) : part));
  return { numbers: numbers.map(BigInt), prerelease: typed, length: text.length };
}

/** Drops a `v` and leading zeros, and fills in `1.2`. */
function normalized(text: string): string {
  const bare = text.replace(/^v/, "").replace(/(?<=^(?:[^.]{0,99}\.){0,2})0+(?=\d)/g, "");
  const given = bare.split(".", 3).length;
  return given < 3 && /^[\d.]+$/.test(bare) ? bare + ".0".repeat(3 - given) : bare;
}

function orderOfParts(left: readonly Part[], right: readonly Part[]): number {
  const at = left.findIndex((part, index) => part !== right[index]);
  const [a, b] = [left[at], right[at]];
  if (a === undefined || b === undefined) return Math.sign(left.length - right.length);
  return (typeof a === typeof b ? a < b : typeof a === "bigint") ? -1 : 1;
}

function order(left: Version, right: Version): number {
  spend(left.length);
  const byRelease = orderOfParts(left.numbers, right.numbers);
  const byFinality = Number(left.prerelease.length === 0) - Number(right.prerelease.length === 0);
  return byRelease || byFinality || orderOfParts(left.prerelease, right.prerelease);
}

const SEMVER = opaqueType<Version>("kubernetes.Semver", { equals: (left, right) => order(left, right) === 0 });
const strict = parser("semantic version such as 1.2.3", versionOf);
const lenient = parser("version such as v1.2", (text) => versionOf(normalized(text)));

export const VERSIONS: Library = {
  overloads: [
    fn("semver", [STRING], SEMVER, strict.parse, SCANS),
    fn("semver", [STRING, BOOL], SEMVER, (text, normalize) => (normalize ? lenient : strict).parse(text), SCANS),
    fn("isSemver", [STRING], BOOL, strict.accepts, SCANS),
    fn("isSemver", [STRING, BOOL], BOOL, (text, normalize) => (normalize ? lenient : strict).accepts(text), SCANS),
    ...["major", "minor", "patch"].map((name, at) =>
      method(name, [SEMVER], INT, ({ numbers }) => int(numbers[at] ?? 0n)),
    ),
    ...comparisons(SEMVER, order),
  ],
};
