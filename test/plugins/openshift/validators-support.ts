import { expect } from "vitest";
import { validatorPlugins } from "../../../src/plugins/openshift/validators/plugins.ts";
import { createJudge } from "../../support/judge.ts";

export const judge = await createJudge({ plugins: validatorPlugins.map(({ name }) => ({ name })) });

export const setting = (kind, spec, name = "cluster") => ({
  apiVersion: "config.openshift.io/v1",
  kind,
  metadata: { name },
  spec,
});

/** The fields that the refusal names, in its order, each once. None if the request passes. */
export async function faultyFields(object, more = {}) {
  const { allowed, code, message } = await judge.validate({ object, ...more });
  if (allowed) return [];
  const fields = [...new Set([...message.matchAll(/(?:^|; )(\S+): /g)].map(([, field]) => field))];
  expect({ code, named: fields.length > 0 }, message).toEqual({ code: 422, named: true });
  return fields;
}
