import { objectsAt } from "../../kube/defaults/fields.ts";
import type { KubeObject } from "../../kube/objects.ts";
import { mapStrings } from "../../recording/redact/review.ts";
import { isSecret, SecretValues } from "../secrets/values.ts";
import type { Mismatch } from "./compare.ts";
import type { TestCase } from "./format.ts";
import type { ReviewResult } from "./tester.ts";

/** `given` are the case's manifest and old object. A value that the case only expects of a Secret is hidden too. */
export function withoutSecrets(
  found: readonly Mismatch[],
  { expect, given, state }: { expect: TestCase["expect"]; given: unknown[]; state: readonly KubeObject[] },
  { object, writes }: ReviewResult,
): Mismatch[] {
  if (found.length === 0) return [];
  const values = new SecretValues();
  for (const secret of state.filter(isSecret)) values.noteForeign(secret);
  const reviewed = [...objectsAt(given, "request.object"), ...objectsAt(given, "request.oldObject")];
  const secrets = [...given, ...reviewed, object].filter(isSecret);
  const written = [...writes, ...(expect.writes ?? [])].filter(({ resource }) => resource === "secrets");
  for (const secret of [...secrets, secrets[0] && expect.object, ...written.map((it) => it.object)])
    values.note(secret);
  return found.map(({ path, ...texts }) => ({ path, ...mapStrings(texts, values.conceal) }));
}
