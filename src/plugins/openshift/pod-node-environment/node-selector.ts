import { labelKeyFault, labelValueFault } from "../../../sdk/kube.ts";

export type NodeSelector = ReadonlyMap<string, string>;

/** Words between the four characters that OpenShift takes for white space. */
const wordsOf = (text: string) => text.split(/[ \t\r\n]+/).filter(Boolean);

/** Reads `key=value,…`, where the last value of a key wins. A string is the fault. */
export function parseNodeSelector(text: string): NodeSelector | string {
  const selector = new Map<string, string>();
  if (wordsOf(text).length === 0) return selector;
  for (const term of text.split(",")) {
    const [key = "", value, ...rest] = term.split("=").map((side) => wordsOf(side).join(" "));
    if (value === undefined || rest.length > 0) return `expected key=value, not ${JSON.stringify(term)}`;
    const [keyFault, valueFault] = [labelKeyFault(key), labelValueFault(value)];
    if (keyFault) return `the key ${JSON.stringify(key)} ${keyFault}`;
    if (valueFault) return `the value ${JSON.stringify(value)} ${valueFault}`;
    selector.set(key, value);
  }
  return selector;
}
