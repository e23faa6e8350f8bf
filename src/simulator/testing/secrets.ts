import { objectsAt } from "../../kube/defaults/fields.ts";
import type { KubeObject } from "../../kube/objects.ts";
import { isSecret, SecretValues, type Conceal } from "../../recording/redact/secret-values.ts";
import type { Happened } from "./compare.ts";
import type { TestCase } from "./format.ts";

/** `given` are the case's manifest and old object. A value that the case only expects of a Secret is hidden too. */
export function concealerOfCase(
  { expect, given, state }: { expect: TestCase["expect"]; given: unknown[]; state: readonly KubeObject[] },
  happened: Happened,
): Conceal {
  const values = new SecretValues();
  for (const secret of state.filter(isSecret)) values.noteForeign(secret);
  const reviewed = [...objectsAt(given, "request.object"), ...objectsAt(given, "request.oldObject")];
  const secrets = [...given, ...reviewed, happened.review?.object].filter(isSecret);
  const stored = [...happened.state, ...(expect.state ?? [])].filter(isSecret);
  const written = [...happened.writes, ...(expect.writes ?? [])].filter(({ resource }) => resource === "secrets");
  for (const secret of [...secrets, secrets[0] && expect.object, ...stored, ...written.map((it) => it.object)])
    values.note(secret);
  return values.conceal;
}
