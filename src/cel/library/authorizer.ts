import { dnsLabelFault, dnsSubdomainFault } from "../../kube/names.ts";
import { scanCost } from "../budget.ts";
import { type Library, method } from "../overload.ts";
import { BOOL, opaqueType, STRING } from "../types.ts";
import { Boxed, CelError, type Value } from "../values/value.ts";

interface ResourceAttributes {
  readonly group: string;
  readonly resource: string;
  readonly subresource?: string | undefined;
  readonly namespace?: string | undefined;
  readonly name?: string | undefined;
  readonly fieldSelector?: string | undefined;
  readonly labelSelector?: string | undefined;
}

/** What `check` asks. It has either a `path` or a `resource`. */
export interface AccessQuestion {
  readonly verb: string;
  /** Who is asked about, if not the request's user. */
  readonly serviceAccount?: { readonly namespace: string; readonly name: string };
  readonly path?: string;
  readonly resource?: ResourceAttributes;
}

export interface AccessDecision {
  readonly allowed: boolean;
  readonly reason?: string | undefined;
  /** Why the question could not be answered. */
  readonly error?: string | undefined;
}

/** May throw a `Pending`. */
type Decide = (question: AccessQuestion) => AccessDecision;
type Asker = Pick<AccessQuestion, "serviceAccount"> & { readonly decide: Decide };

const PREFIX = "kubernetes.authorization";
export const AUTHORIZER = opaqueType<Asker>(`${PREFIX}.Authorizer`);
export const RESOURCE_CHECK = opaqueType<Asker & { resource: ResourceAttributes }>(`${PREFIX}.ResourceCheck`);
const PATH_CHECK = opaqueType<Asker & { path: string }>(`${PREFIX}.PathCheck`);
const GROUP_CHECK = opaqueType<{ asker: Asker; group: string }>(`${PREFIX}.GroupCheck`);
const DECISION = opaqueType<AccessDecision>(`${PREFIX}.Decision`);

/** The value of `authorizer`. */
export const authorizerOf = (decide: Decide): Value => new Boxed(AUTHORIZER, { decide });

/** The value of `authorizer.requestResource`. */
export const resourceCheckOf = (decide: Decide, resource: ResourceAttributes): Value =>
  new Boxed(RESOURCE_CHECK, { decide, resource });

const CHECKS = { cost: () => 350_000 };
const PARSES_SELECTOR = {
  cost: (_: unknown, text: string) => 10 + scanCost(text.length) + 50 * Math.ceil(text.length / 2),
};

const check = ({ decide, ...question }: Asker, verb: string) => decide({ ...question, verb });
const blank = (what: string, text: string) =>
  text.trim() === "" ? new CelError(`the ${what} to check is blank`) : undefined;

function asServiceAccount({ decide }: Asker, namespace: string, name: string): Asker | CelError {
  const fault = dnsSubdomainFault(name);
  if (fault) return new CelError(`a service account's name ${fault}`);
  const namespaceFault = dnsLabelFault(namespace);
  if (namespaceFault) return new CelError(`a service account's namespace ${namespaceFault}`);
  return { decide, serviceAccount: { namespace, name } };
}

const narrowing = (part: keyof ResourceAttributes, options = {}) =>
  method(
    part,
    [RESOURCE_CHECK, STRING],
    RESOURCE_CHECK,
    (asker, text) => ({ ...asker, resource: { ...asker.resource, [part]: text } }),
    options,
  );

export const AUTHORIZATION: Library = {
  overloads: [
    method("serviceAccount", [AUTHORIZER, STRING, STRING], AUTHORIZER, asServiceAccount),
    method("path", [AUTHORIZER, STRING], PATH_CHECK, (asker, path) => blank("path", path) ?? { ...asker, path }),
    method("group", [AUTHORIZER, STRING], GROUP_CHECK, (asker, group) => ({ asker, group })),
    method(
      "resource",
      [GROUP_CHECK, STRING],
      RESOURCE_CHECK,
      ({ asker, group }, resource) => blank("resource", resource) ?? { ...asker, resource: { group, resource } },
    ),
    narrowing("subresource"),
    narrowing("namespace"),
    narrowing("name"),
    narrowing("fieldSelector", PARSES_SELECTOR),
    narrowing("labelSelector", PARSES_SELECTOR),
    method("check", [PATH_CHECK, STRING], DECISION, check, CHECKS),
    method("check", [RESOURCE_CHECK, STRING], DECISION, check, CHECKS),
    method("allowed", [DECISION], BOOL, ({ allowed }) => allowed),
    method("reason", [DECISION], STRING, ({ reason = "" }) => reason),
    method("errored", [DECISION], BOOL, ({ error }) => error !== undefined),
    method("error", [DECISION], STRING, ({ error = "" }) => error),
  ],
};
