import { randomInt } from "node:crypto";
import { Refusal } from "../../sdk/index.ts";

// As in Kubernetes: no vowels or look-alike digits, and a whole that fits a DNS label.
const ALPHABET = "bcdfghjklmnpqrstvwxz2456789";
const SUFFIX_LENGTH = 5;
const MAX_PREFIX_LENGTH = 63 - SUFFIX_LENGTH;
const ATTEMPTS = 8;

/** Resolves `generateName` for a mutator that needs the name before the API server would choose it. */
export async function generateName(prefix: string, isTaken: (name: string) => Promise<boolean>): Promise<string> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const suffix = Array.from({ length: SUFFIX_LENGTH }, () => ALPHABET.charAt(randomInt(ALPHABET.length)));
    const name = prefix.slice(0, MAX_PREFIX_LENGTH) + suffix.join("");
    if (!(await isTaken(name))) return name;
  }
  throw new Refusal(`metadata.generateName: found no free name that begins with ${prefix}`, 409);
}
