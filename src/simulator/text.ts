// Names and messages are users' text. In no format may they move the cursor, start a line or close an element.
import { stringifyJson } from "../kube/json.ts";

const INVISIBLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\ufffe\uffff]/gu;

const hex = (code: number, digits: number) => code.toString(16).padStart(digits, "0");

const asUnits = (character: string) => character.replace(/[^]/g, (unit) => `\\u${hex(unit.charCodeAt(0), 4)}`);

/** One line, with whatever cannot be seen spelled out. */
export const printable = (text: string) => text.replace(INVISIBLE, asUnits);

/** It parses back to the same value, and is safe on a terminal. */
export const printableJson = (value: unknown, indent?: number) =>
  stringifyJson(value, indent).replace(INVISIBLE, (found) => (found === "\n" ? found : asUnits(found)));

/** The same for YAML in which each string is on one line, in double quotes. */
export const printableYaml = (yaml: string) =>
  yaml.replace(INVISIBLE, (found) => (found === "\n" ? found : `\\U${hex(found.codePointAt(0) ?? 0, 8)}`));

export const xmlText = (text: string) => printable(text).replace(/[<>&"']/g, (found) => `&#${found.charCodeAt(0)};`);

export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;
