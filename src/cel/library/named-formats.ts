// kube/names.ts gives a name's first fault. Here each fault counts, since an expression can see how many there are.
import { spend } from "../budget.ts";
import { fn, type Library, method } from "../overload.ts";
import { listOf, opaqueType, optionalOf, STRING } from "../types.ts";
import { parseTimestamp } from "../values/time.ts";
import { Boxed, CelError } from "../values/value.ts";
import { matchCost } from "./patterns.ts";
import { isRequestTarget } from "./urls.ts";

type Faults = (text: string) => string[];

interface Format {
  readonly faults: Faults;
  /** The length of pattern that the API server charges for. */
  readonly weight: number;
}

const rule =
  (what: string, accepts: (text: string) => boolean, longest = Infinity): Faults =>
  (text) => [
    ...(Buffer.byteLength(text) > longest ? [`must have at most ${longest} characters`] : []),
    ...(accepts(text) ? [] : [`must be ${what}`]),
  ];

const isLabel = (text: string) => /^[a-z\d](?:[a-z\d-]*[a-z\d])?$/.test(text);
const isWord = (text: string) => /^[a-z\d](?:[\w.-]*[a-z\d])?$/i.test(text);
const isDate = (text: string) => text.length === 10 && !(parseTimestamp(`${text}T00:00:00Z`) instanceof CelError);
const isBase64 = (text: string) => text.length % 4 === 0 && /^[A-Za-z\d+/]+={0,2}$/.test(text);
const isUuid = (text: string) => /^[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}$/i.test(text);

function isDateTime(text: string): boolean {
  const [date = "", time = ""] = text.split(/t/i, 2);
  return isDate(date) && /^(?:[01]\d|2[0-3])(?::[0-5]\d){2}(?:.\d+)?(?:z|[+-]\d\d:\d\d)$/i.test(time);
}

const LABEL = 'lower-case letters, digits and "-", with a letter or digit at each end';
const WORD = 'letters, digits, "-", "_" and ".", with a letter or digit at each end';

const label = rule(LABEL, isLabel, 63);
const subdomain = rule(`parts joined by ".", each of ${LABEL}`, (text) => text.split(".").every(isLabel), 253);
const lettered = rule(`${LABEL}, and begin with a letter`, (text) => /^[a-z]/.test(text) && isLabel(text), 63);
const word = rule(WORD, isWord, 63);

function qualifiedName(text: string): string[] {
  const parts = text.split("/", 3);
  if (parts.length > 2) return ['must have at most one "/"'];
  const name = parts.pop() ?? "";
  const prefixFaults = parts.flatMap(subdomain).map((fault) => `the prefix ${fault}`);
  return [...prefixFaults, ...(name === "" ? ["must have a name"] : []), ...word(name)];
}

/** The start of a generated name may end in a dash. */
const prefixOf = (faults: Faults) => (text: string) => faults(text.replace(/[^]-$/, "a"));

const FORMATS = new Map<string, Format>([
  ["dns1123Label", { faults: label, weight: 30 }],
  ["dns1123LabelPrefix", { faults: prefixOf(label), weight: 30 }],
  ["dns1123Subdomain", { faults: subdomain, weight: 60 }],
  ["dns1123SubdomainPrefix", { faults: prefixOf(subdomain), weight: 60 }],
  ["dns1035Label", { faults: lettered, weight: 30 }],
  ["dns1035LabelPrefix", { faults: prefixOf(lettered), weight: 30 }],
  ["qualifiedName", { faults: qualifiedName, weight: 60 }],
  ["labelValue", { faults: (text) => (text === "" ? [] : word(text)), weight: 40 }],
  ["uri", { faults: rule("an absolute URL or path", isRequestTarget), weight: 1103 }],
  ["uuid", { faults: rule("a UUID", isUuid), weight: 70 }],
  ["byte", { faults: rule("base64", isBase64), weight: 84 }],
  ["date", { faults: rule("a date such as 2030-01-31", isDate), weight: 72 }],
  ["datetime", { faults: rule("a time such as 2030-01-31T12:00:00Z", isDateTime), weight: 72 }],
]);

const FORMAT = opaqueType<Format>("kubernetes.NamedFormat");

function validate({ faults }: Format, text: string): string[] | undefined {
  spend(20 + text.length);
  const found = faults(text);
  return found.length === 0 ? undefined : found;
}

export const NAMED_FORMATS: Library = {
  overloads: [
    ...Array.from(FORMATS, ([name, format]) => fn(`format.${name}`, [], FORMAT, () => format)),
    fn("format.named", [STRING], optionalOf(FORMAT), (name) => {
      const format = FORMATS.get(name);
      return format && new Boxed<unknown>(FORMAT, format);
    }),
    method("validate", [FORMAT, STRING], optionalOf(listOf(STRING)), validate, {
      cost: ({ weight }, text) => matchCost(text.length, weight),
    }),
  ],
};
