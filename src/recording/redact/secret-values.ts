// The values of Secrets that a plugin could have seen, and so could quote.
import { isObject, type JsonObject } from "../../kube/json.ts";
import { markStandIns, StandIns } from "./stand-ins.ts";
import { redactValue } from "./values.ts";

export const HIDDEN = "(hidden)";

/** Of a Secret that is not the one judged. A shorter value would be found all over the report. */
const MIN_FOREIGN_BYTES = 4;
const BASE64 = /[A-Za-z\d+/]{16,}={0,2}/g;
/** `JSON.parse` quotes a part of its input, which no search for the whole would find. */
const QUOTED_BY_PARSER = /Unexpected token [^]* is not valid JSON/;

export type Conceal = (text: string) => string;

export const isSecret = (value: unknown): value is JsonObject =>
  isObject(value) && value.kind === "Secret" && value.apiVersion === "v1";

const textsOf = (map: unknown) => Object.values(isObject(map) ? map : {}).filter((it) => typeof it === "string");

export class SecretValues {
  readonly #standIns = new StandIns();
  #scrub: Conceal | undefined;

  /** `outer`'s values are hidden too. */
  constructor(private readonly outer?: SecretValues) {}

  /** All of its values, also those in a copy that an annotation holds. */
  note(secret: unknown): void {
    if (!isObject(secret)) return;
    redactValue(secret, this.#standIns, "Secret");
    // As `atob` spells what is not ASCII.
    for (const value of textsOf(secret.data)) this.#standIns.for(Buffer.from(value, "base64").toString("latin1"));
    this.#scrub = undefined;
  }

  noteForeign({ data, stringData }: JsonObject): void {
    const values = [...textsOf(data), ...textsOf(stringData).map((text) => Buffer.from(text).toString("base64"))];
    for (const value of values)
      if (Buffer.byteLength(value, "base64") >= MIN_FOREIGN_BYTES) this.note({ data: { value } });
  }

  readonly conceal: Conceal = (text) => {
    const own = this.#standIns.isEmpty ? text : this.#concealOwn(text);
    return this.outer?.conceal(own) ?? own;
  };

  #concealOwn(text: string): string {
    const scrub = (this.#scrub ??= this.#standIns.scrubber());
    const encodesOne = (run: string) => {
      const plain = Buffer.from(run, "base64").toString();
      return !plain.includes("\ufffd") && scrub(plain) !== plain;
    };
    return markStandIns(scrub(text), HIDDEN)
      .replace(BASE64, (run) => (encodesOne(run) ? HIDDEN : run))
      .replace(QUOTED_BY_PARSER, `${HIDDEN} is not valid JSON`);
  }
}
