// A test's answers to the calls that would leave the cluster.
import { InputError, messageOf } from "../../base/errors.ts";
import { isObject, own } from "../../kube/json.ts";
import type { Outside } from "../../policies/kyverno/outside/outside.ts";
import type { Files } from "./files.ts";
import type { Test } from "./format.ts";

async function entryOf(entry: Test["globalContextEntries"][number], files: Files): Promise<unknown> {
  const { name, data = null, resources, resourceFiles, fieldPath, projections } = entry;
  const inFiles = resourceFiles && (await files.objects(resourceFiles)).map(({ value }) => value);
  const whole = inFiles ?? resources ?? data;
  if (!fieldPath && projections.length === 0) return whole;
  const { search } = await import("@jmespath-community/jmespath");
  try {
    const root = search(whole as Parameters<typeof search>[0], fieldPath || "@");
    return projections.length > 0
      ? Object.fromEntries(projections.map((it) => [it.name, search(root, it.path)]))
      : root;
  } catch (error) {
    throw new InputError(`the global context entry ${name} has a bad path: ${messageOf(error)}`);
  }
}

/** `lacks` is told of a call that only a network could answer. */
export async function mockedOutside(
  test: Test,
  images: readonly { image: string }[],
  files: Files,
  lacks: (what: string) => Error,
): Promise<Outside> {
  const entries = new Map<string, unknown>();
  for (const entry of test.globalContextEntries) entries.set(entry.name, await entryOf(entry, files));
  return {
    async http({ method, url }) {
      const mocks = test.apiCallResponses.filter((it) => (it.url || it.urlPath)?.trim() === url);
      const mock = mocks.find((it) => it.method?.trim().toUpperCase() === method) ?? mocks.find((it) => !it.method);
      if (!mock) throw lacks(`apiCallResponses has no answer to its ${method} of ${url.replace(/\?.*/s, "")}`);
      const { body = null, statusCode } = mock.response;
      // Kyverno's runner gives only `body`, and a cluster only an object's fields.
      return { body, ...(isObject(body) && body), statusCode: statusCode || 200 };
    },
    async imageData(image) {
      const found = images.findLast((it) => it.image === image);
      if (!found) throw lacks(`the test's context has no image ${image}`);
      return found;
    },
    async globalEntry(name, projection) {
      const entry = entries.get(name) ?? null;
      if (entry === null || !projection) return entry;
      const projected = isObject(entry) ? own(entry, projection) : undefined;
      if (projected === undefined) throw new Error(`the global context entry ${name} has no projection ${projection}`);
      return projected;
    },
  };
}
