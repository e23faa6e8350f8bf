import { evidentSecrets, replaceSpans, type Span } from "./text.ts";

const STAND_IN = /sluice-removed-\d+/g;
/** Shorter secrets are looked for only as whole words, or they would be found in every sentence. */
const DISTINCT_LENGTH = 6;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

const encoded = (text: string) => Buffer.from(text).toString("base64");
const decoded = (text: string) => Buffer.from(text, "base64").toString();
const isEncodedStandIn = (text: string) => /^c2x1aWNlLXJlbW92ZWQt[\w=]{4,12}$/.test(text);

export const holdsStandIn = (text: string) => text.includes("sluice-removed-") || isEncodedStandIn(text);

/** The text with something else in the place of each stand-in. */
export const withStandIns = (text: string, other: (standIn: string) => string) =>
  isEncodedStandIn(text) ? encoded(other(decoded(text))) : text.replace(STAND_IN, other);

/** The text with a mark in the place of each stand-in, plain or in base64. */
export const markStandIns = (text: string, mark: string) =>
  text.replace(STAND_IN, mark).replace(/c2x1aWNlLXJlbW92ZWQt(?:\w{4}|\w{3}=|\w{2}==)(?:\w{3}=|\w{2}==)?/g, mark);

/**
 * The secrets of one review. Equal secrets get equal stand-ins, so that a rule still sees whether a value has changed.
 * They are numbered rather than hashed, as a hash would let a password be guessed.
 */
export class StandIns {
  readonly #bySecret = new Map<string, string>();

  get isEmpty(): boolean {
    return this.#bySecret.size === 0;
  }

  readonly for = (secret: string): string => {
    if (/^(?:|true|false|sluice-removed-\d+)$/.test(secret)) return secret;
    const standIn = this.#bySecret.get(secret) ?? `sluice-removed-${this.#bySecret.size + 1}`;
    this.#bySecret.set(secret, standIn);
    return standIn;
  };

  /** For a value in base64, which stays valid. `inspect` may note the secrets inside it. */
  forEncoded(value: string, inspect: (plain: string) => void): string {
    if (value === "") return value;
    const plain = decoded(value);
    const isText = encoded(plain) === value;
    if (isText) inspect(plain);
    return encoded(this.for(isText ? plain : value));
  }

  /**
   * The function returned takes out of a text each secret seen so far, in the spellings that a plugin may give it. It
   * also cuts the text after `kept` characters: a secret that was cut beforehand would not be found.
   */
  scrubber(kept = Infinity): (text: string) => string {
    let spellings: Map<string, string> | undefined;
    return (text) => {
      spellings ??= this.#spellings();
      const spans: Span[] = evidentSecrets(text);
      // A short secret, such as a digit, must not be found inside a stand-in.
      for (const { index, 0: found } of text.matchAll(STAND_IN)) spans.push([index, index + found.length]);
      const isEdge = (at: number) => !WORD_CHARACTER.test(text[at] ?? "");
      for (const spelling of spellings.keys()) {
        const { length } = spelling;
        const start = text.slice(0, kept + length);
        for (let at = start.indexOf(spelling); at !== -1; at = start.indexOf(spelling, at + length))
          if (length >= DISTINCT_LENGTH || (isEdge(at - 1) && isEdge(at + length))) spans.push([at, at + length]);
      }
      const begun = spans.filter(([from]) => from < kept);
      const end = begun.reduce((last, [, to]) => Math.max(last, to), kept);
      return replaceSpans(text.slice(0, end), begun, (part) => spellings?.get(part) ?? this.for(part));
    };
  }

  #spellings(): Map<string, string> {
    const spellings = new Map<string, string>();
    for (const [secret, standIn] of this.#bySecret) {
      const lines = secret.split(/\r?\n/).filter(({ length }) => length >= 2 * DISTINCT_LENGTH);
      for (const part of [secret, secret.trim(), ...lines]) {
        if (part === "") continue;
        spellings.set(encoded(part), encoded(standIn));
        for (const spelling of [part, JSON.stringify(part).slice(1, -1), encodeURIComponent(part.toWellFormed())])
          spellings.set(spelling, standIn);
      }
    }
    return spellings;
  }
}
