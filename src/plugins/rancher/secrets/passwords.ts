// Local users' passwords, which are Secrets named after their User. No message may quote one.
import { isUtf8 } from "node:buffer";
import { randomBytes } from "node:crypto";
import { Refusal, shape, type Cluster } from "../../../sdk/index.ts";
import { parseInteger } from "../common/go-values.ts";
import { invalid } from "../common/review.ts";
import { effectiveValue, settings } from "../common/settings.ts";
import { annotate } from "../common/stamp.ts";
import { users, type User } from "../creator.ts";
import { isBcrypt, isPbkdf2 } from "./hash-forms.ts";
import { hashPassword } from "./hashing.ts";

const HASH_ANNOTATION = "cattle.io/password-hash";
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
const PBKDF2 = "pbkdf2sha3512";
const MIN_LENGTH_SETTING = "password-min-length";
const SALT_BYTES = 32;

export const passwordReads = { users, settings };

type PasswordCluster = Cluster<typeof passwordReads>;

export const secretShape = shape.object({
  metadata: shape.metadata,
  data: shape.object({ password: shape.string, salt: shape.string }),
});

type Secret = shape.Infer<typeof secretShape>;

const passwordOf = ({ data }: Secret) => Buffer.from(data?.password ?? "", "base64");
const methodOf = ({ metadata }: Secret) => metadata?.annotations?.[HASH_ANNOTATION] ?? "";

export const claimsHash = (secret: Secret): boolean => [PBKDF2, "bcrypt"].includes(methodOf(secret));

export function isHashed(secret: Secret): boolean {
  if (methodOf(secret) === "bcrypt") return isBcrypt(passwordOf(secret).toString());
  return methodOf(secret) === PBKDF2 && Boolean(secret.data?.salt) && isPbkdf2(passwordOf(secret));
}

export const notHashed = () =>
  invalid("data.password", `is no hash of the kind that the annotation ${HASH_ANNOTATION} names: leave that out`);

/** A write that keeps the hash but drops its salt or annotation would have it hashed again, and lock the user out. */
export function keepHash(secret: Secret, old: Secret): void {
  if (isHashed(secret) || !isHashed(old) || !secret.data || secret.data.password !== old.data?.password) return;
  annotate(secret, HASH_ANNOTATION, methodOf(old));
  if (old.data?.salt) secret.data.salt = old.data.salt;
}

/** Tools keep what they applied in an annotation, where the password would stay as it was sent. */
export function dropCopies(secret: Secret): void {
  const annotations = secret.metadata?.annotations ?? {};
  const sent = secret.data?.password && !isHashed(secret) ? secret.data.password : undefined;
  const forms = sent ? [sent, passwordOf(secret).toString()].map((form) => JSON.stringify(form)) : [];
  for (const [key, value] of Object.entries(annotations)) {
    if (key === LAST_APPLIED || forms.some((form) => value.includes(form))) delete annotations[key];
  }
}

/** Counts code points as Go does: each byte that is part of none counts as one. */
function isShorterThan(text: Buffer, minimum: bigint): boolean {
  let length = 0;
  for (let at = 0; at < text.length && length < minimum; length++) {
    at += [1, 2, 3, 4].find((width) => isUtf8(text.subarray(at, at + width))) ?? 1;
  }
  return length < minimum;
}

/** Returns the User whose password it is. */
export async function checkPassword(secret: Secret, cluster: PasswordCluster): Promise<User> {
  const name = secret.metadata?.name ?? "";
  const user = await cluster.users.getOrFetch(name);
  if (!user) throw invalid("metadata.name", `the User ${name} does not exist: create it before its password`);
  const minimum = parseInteger(effectiveValue(await cluster.settings.getOrFetch(MIN_LENGTH_SETTING)));
  if (minimum === undefined) throw new Refusal(`the Setting ${MIN_LENGTH_SETTING} must exist, and be an integer`, 500);
  const password = passwordOf(secret);
  if (isShorterThan(password, minimum)) throw invalid("data.password", `must have at least ${minimum} characters`);
  if (password.equals(Buffer.from(user.username ?? ""))) throw invalid("data.password", "must not be the username");
  return user;
}

export async function storeHashed(
  secret: Secret,
  { metadata: { name, uid } }: User,
  signal: AbortSignal,
): Promise<void> {
  const salt = randomBytes(SALT_BYTES);
  const hash = await hashPassword(passwordOf(secret), salt, signal);
  secret.data = { ...secret.data, password: hash.toString("base64"), salt: salt.toString("base64") };
  annotate(secret, HASH_ANNOTATION, PBKDF2);
  (secret.metadata ??= {}).ownerReferences = [{ apiVersion: users.apiVersion, kind: users.kind, name, uid }];
}
