// The audit annotation `validation_failure`, which is a list in JSON within the answer's JSON.
import { asciiJson, isPlain } from "./ascii-json.ts";

export const FAILURES_KEY = "validation_failure";
/** As many as the API server lists. */
export const MAX_FAILURES = 50;

export interface AuditedFailure {
  readonly message: string;
  /** The item's other fields. */
  readonly about: object;
}

/** By `about`. Most messages are fixed, so the first item is kept whole. */
const firsts = new WeakMap<object, { ending: string; message: string; item: string }>();

const escaped = (json: string) => asciiJson(json).slice(1, -1);

export const failuresText = (failures: readonly AuditedFailure[]) =>
  JSON.stringify(failures.map(({ message, about }) => ({ message, ...about })));

function encodeItem({ message, about }: AuditedFailure): string {
  const first = firsts.get(about);
  if (first?.message === message) return first.item;
  const ending = first?.ending ?? escaped(`",${JSON.stringify(about).slice(1)}`);
  const written = isPlain(message) ? message : escaped(JSON.stringify(message).slice(1, -1));
  const item = `{\\"message\\":\\"${written}${ending}`;
  // A copy is flat, and keeps no review's text alive.
  if (!first) firsts.set(about, structuredClone({ ending, message, item }));
  return item;
}

/** The same as `asciiJson(failuresText(failures))`, which under a library of policies would cost more than they do. */
export function encodeFailures(failures: readonly AuditedFailure[]): string {
  let text = "";
  for (const failure of failures) text += `${text && ","}${encodeItem(failure)}`;
  return `"[${text}]"`;
}
