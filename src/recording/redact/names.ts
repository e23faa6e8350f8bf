// Which keys, variables and flags say that their value is a secret.

const SECRET_WORD =
  /passw(?:or)?d|passphrase|passcode|secret|token|credential|kubeconfig|assertion|connection ?string|(?:api|access|private|sign|signing|encryption|client|licen[cs]e|ssh|tls|master|account|auth|session|shared|hmac|\bsp) ?key|key (?:data|material)|\b(?:pass|pwd|psk|creds|jwt|bearer)\b|\b(?:authorization|auth|cookie|dsn)$/;

/** `secretName` and `TOKEN_FILE` tell where a secret is, or what it is like. */
const ABOUT_A_SECRET =
  /\b(?:names?|namespace|refs?|path|file|dir|type|kind|policy|mode|seconds|ttl|audiences?|version|group|uid|description|selector)$/;

/** `STRIPE_KEY` and `tls.key`, but not the API's own `key` and `topologyKey`. */
const KEY_SUFFIX = /[._-]keys?$|^KEY$/i;

export type Saying = "secret" | "about" | "nothing";

const MAX_REMEMBERED = 4096;
const remembered = new Map<string, Saying>();

function read(name: string): Saying {
  // A label's prefix names its owner, as in `external-secrets.io/managed`.
  const last = name.slice(name.lastIndexOf("/") + 1);
  const words = last
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[^a-z]+/gi, " ")
    .trim()
    .toLowerCase();
  if (ABOUT_A_SECRET.test(words)) return "about";
  return SECRET_WORD.test(words) || (last !== "key" && KEY_SUFFIX.test(last)) ? "secret" : "nothing";
}

export function sayingOf(name: string): Saying {
  let saying = remembered.get(name);
  if (saying) return saying;
  saying = read(name);
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  // A copy, as a slice of a text would keep all of that text in memory.
  if (name.length < 128) remembered.set(Buffer.from(name).toString(), saying);
  return saying;
}

/** Keys that hold a secret only in some kinds. Rancher's registration tokens spell theirs out in commands. */
export function secretKeysOf(kind: string): RegExp | undefined {
  if (kind === "Secret") return /^(?:data|stringData)$/;
  return kind.endsWith("Token") ? /^(?:hash|value|manifestUrl)$|[cC]ommand$/ : undefined;
}
