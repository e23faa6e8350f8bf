// From a test's files to its objects and its world.
import { posix } from "node:path";
import type { SourceObject } from "../../documents/objects.ts";
import { faultAt, type SourceDocument } from "../../documents/read.ts";
import { isObject } from "../../kube/json.ts";
import type { StoredObject, UserInfo } from "../../kube/objects.ts";
import type { Files } from "./files.ts";
import { clusterSchema, contextSchema, userInfoSchema, valuesSchema, type Test, type Values } from "./format.ts";
import { Kinds } from "./kinds.ts";
import { mockedOutside } from "./mocks.ts";
import type { World } from "./world.ts";

export type Operation = "CREATE" | "UPDATE" | "DELETE";

export interface Setup {
  readonly world: World;
  readonly resources: readonly StoredObject[];
  readonly targets: readonly StoredObject[];
  /** By the path of their file. */
  readonly payloads: ReadonlyMap<string, StoredObject>;
  readonly operation: Operation;
  readonly userInfo: UserInfo;
  readonly subresources: Values["subresources"];
  /** What policies have lacked since this was last emptied. */
  readonly lacking: string[];
}

export const identityOf = ({ apiVersion, kind, metadata }: StoredObject) =>
  JSON.stringify([apiVersion, kind, metadata.namespace, metadata.name]);

function distinct(objects: readonly StoredObject[]): StoredObject[] {
  const seen = new Set<string>();
  return objects.filter((it) => seen.size < seen.add(identityOf(it)).size);
}

function namespacesIn({ namespaces = [], namespaceSelector = [] }: Partial<Values>): StoredObject[] {
  const all = [...namespaces, ...namespaceSelector.map((metadata) => ({ metadata }))];
  return all.map((it) => ({ ...it, apiVersion: "v1", kind: "Namespace" }));
}

function operationIn({ globalValues }: Partial<Values>, document: SourceDocument): Operation {
  const given = globalValues?.["request.operation"] || "CREATE";
  if (given === "CREATE" || given === "UPDATE" || given === "DELETE") return given;
  // Kyverno's runner sends a CREATE for it.
  if (given === "CONNECT") return "CREATE";
  throw faultAt(document, ["values"], "request.operation must be CREATE, UPDATE, DELETE or CONNECT");
}

async function payloadsOf({ jsonPayload, jsonPayloads }: Test, files: Files) {
  const payloads = new Map<string, StoredObject>();
  for (const path of jsonPayloads.length > 0 || !jsonPayload ? jsonPayloads : [jsonPayload]) {
    const document = await files.document(path);
    if (!isObject(document.value)) throw faultAt(document, [], "a payload must be an object");
    payloads.set(posix.normalize(path), document.value as StoredObject);
  }
  return payloads;
}

export async function setUp(test: Test, document: SourceDocument, files: Files): Promise<Setup> {
  const [values = {}] =
    test.variables && !test.values ? await files.settings(valuesSchema, test.variables) : [test.values];
  const [user] = test.userinfo ? await files.settings(userInfoSchema, test.userinfo) : [];
  const [context, stored = []] = test.context ? await files.settings(contextSchema, test.context) : [];
  const definitions: SourceObject[] = [];
  for (const path of test.clusterResources) {
    const [{ spec }, objects] = await files.settings(clusterSchema, path);
    definitions.push(...(await files.objects(spec.crds)));
    stored.push(...objects);
  }
  const kinds = new Kinds(definitions.map(({ value }) => value as StoredObject));
  const settled = (objects: readonly SourceObject[]) => distinct(objects.map(({ value }) => kinds.settle(value)));
  const resources = settled(await files.objects(test.resources));
  const targets = settled(await files.objects(test.targetResources));
  const others = settled([...(await files.objects(test.paramResources)), ...stored, ...definitions]);
  // With `clusterResources`, Kyverno's runner also stores the objects that it judges.
  const judged = test.clusterResources.length > 0 ? resources : [];
  const objects = distinct([...namespacesIn(values), ...targets, ...others, ...judged]);

  const lacking: string[] = [];
  const lacks = (what: string) => new Error(lacking[lacking.push(what) - 1]);
  const outside = await mockedOutside(test, context?.spec.images ?? [], files, lacks);
  return {
    world: { kinds, objects, outside, lacks },
    resources,
    targets,
    payloads: await payloadsOf(test, files),
    operation: operationIn(values, document),
    userInfo: user?.userInfo ?? {},
    subresources: (values as Partial<Values>).subresources ?? [],
    lacking,
  };
}
