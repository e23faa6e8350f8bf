// Time, random texts, service accounts, and `listObjToMap`.
import { randomInt } from "node:crypto";
import RandExp from "randexp";
import {
  CelError,
  DURATION,
  DYN,
  fn,
  listOf,
  method,
  spend,
  STRING,
  structType,
  TIMESTAMP,
} from "../../../cel/index.ts";
import type { Library, Value } from "../../../cel/index.ts";
import { isObject, own, setOwn } from "../../../kube/json.ts";
import type { Host } from "../host.ts";
import { decoded } from "./encodings.ts";
import { HOSTED } from "./hosted.ts";

const ACCOUNT = structType("kyverno.ServiceAccount", { Name: STRING, Namespace: STRING });
const VARYING = { ...HOSTED, volatile: true };
const NANOS_IN_A_MS = 1_000_000n;
/** Go rounds from the start of year 1. */
const NANOS_TO_1970 = 62_135_596_800n * 1000n * NANOS_IN_A_MS;
const MOST_FOR_A_STAR = 16;
const STEPS_FOR_A_DATE = 30;
const STEPS_FOR_A_DRAW = 20;

/** No text of the pattern is longer. */
function longestOf(pattern: string): number {
  let [groups, single] = [1, 1];
  for (const [, closing, least = "0", most = ""] of pattern.matchAll(/(\)\??)?(?:[*+]|\{(\d+)(?:,(\d*))?\})/g)) {
    const count = Math.max(Number(least) + MOST_FOR_A_STAR, Number(most));
    if (closing) groups *= count;
    else single = Math.max(single, count);
  }
  return pattern.length * groups * single;
}

function random(pattern: string, host: Host): string | CelError {
  if (/\\[1-9k]|[*+?}]\??[*+{]/.test(pattern)) return new CelError("the pattern refers back, or repeats a repetition");
  return decoded("a pattern", STEPS_FOR_A_DRAW * longestOf(pattern), () =>
    host.drawn(() => {
      const generator = new RandExp(pattern);
      generator.max = MOST_FOR_A_STAR;
      generator.randInt = (least, most) => randomInt(least, most + 1);
      return generator.gen();
    }),
  );
}

function toCron({ nanos, offset }: { nanos: bigint; offset: number }): string {
  spend(STEPS_FOR_A_DATE);
  const time = new Date(Number(nanos / NANOS_IN_A_MS) + offset * 60_000);
  return [time.getUTCMinutes(), time.getUTCHours(), time.getUTCDate(), time.getUTCMonth() + 1, time.getUTCDay()].join(
    " ",
  );
}

function parseServiceAccount(username: string): Value {
  spend(username.length / 16);
  const [, Namespace = "", Name = ""] = /^system:serviceaccount:([^:]*):(.*)$/s.exec(username) ?? [];
  return { Name, Namespace };
}

function listObjToMap(keys: readonly Value[], values: readonly Value[], keyField: string, valueField: string) {
  if (keys.length !== values.length) return new CelError("listObjToMap needs two lists of the same length");
  spend(8 * keys.length);
  const fieldOf = (item: unknown, field: string) => (isObject(item) ? (own(item, field) as Value) : undefined);
  const map: Record<string, Value> = {};
  for (const [at, item] of keys.entries()) {
    const key = fieldOf(item, keyField);
    if (typeof key !== "string") return new CelError("listObjToMap found an item whose key is no string");
    setOwn(map, key, fieldOf(values[at], valueField) ?? null);
  }
  return map;
}

export const HELPERS: Library = {
  overloads: [
    fn("time.now", [], TIMESTAMP, (host: Host) => ({ nanos: BigInt(host.nowMs) * NANOS_IN_A_MS, offset: 0 }), HOSTED),
    fn("time.toCron", [TIMESTAMP], STRING, toCron),
    fn("time.truncate", [TIMESTAMP, DURATION], TIMESTAMP, (time, step) =>
      step > 0n ? { ...time, nanos: time.nanos - ((time.nanos + NANOS_TO_1970) % step) } : time,
    ),
    ...["random", "random.random"].flatMap((name) => [
      fn(name, [STRING], STRING, random, VARYING),
      fn(name, [], STRING, (host: Host) => random("[0-9a-z]{8}", host), VARYING),
    ]),
    ...["", "user."].map((prefix) => fn(`${prefix}parseServiceAccount`, [STRING], ACCOUNT, parseServiceAccount)),
    ...["", "transform."].map((prefix) =>
      fn(`${prefix}listObjToMap`, [listOf(DYN), listOf(DYN), STRING, STRING], DYN, listObjToMap),
    ),
    // Kyverno takes any two types here. The compiler writes the call in place.
    method("orValue", [DYN, DYN], DYN, (value) => value),
  ],
};
