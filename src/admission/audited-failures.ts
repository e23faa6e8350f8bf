// The audit annotation `validation_failure`, which is a list in JSON within the answer's JSON.
import { asciiJson } from "./ascii-json.ts";

export const FAILURES_KEY = "validation_failure";
/** As many as the API server lists. */
export const MAX_FAILURES = 50;

export interface AuditedFailure {
  readonly message: string;
  /** The item's other fields. */
  readonly about: object;
}

const NEEDS_ESCAPES = /[^ !#-[\]-~]/;
const endings = new WeakMap<object, string>();

const escaped = (json: string) => asciiJson(json).slice(1, -1);

export const failuresText = (failures: readonly AuditedFailure[]) =>
  JSON.stringify(failures.map(({ message, about }) => ({ message, ...about })));

/** The same as `asciiJson(failuresText(failures))`, which under a library of policies would cost more than they do. */
export function encodeFailures(failures: readonly AuditedFailure[]): string {
  let text = "";
  for (const { message, about } of failures) {
    let ending = endings.get(about);
    if (!ending) endings.set(about, (ending = escaped(`",${JSON.stringify(about).slice(1)}`)));
    const written = NEEDS_ESCAPES.test(message) ? escaped(JSON.stringify(message).slice(1, -1)) : message;
    text += `${text && ","}{\\"message\\":\\"${written}${ending}`;
  }
  return `"[${text}]"`;
}
