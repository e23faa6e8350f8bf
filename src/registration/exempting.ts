// An exemption must hold while Sluice is down. So its requests get a webhook of their own, whose failure is ignored.
// They still reach Sluice while it is up, which counts them and has the last word.
import { PARENT_SUBRESOURCES } from "../admission/exemptions.ts";
import type { HookPlan } from "../admission/hooks.ts";
import { outside, termsOf } from "../kube/selector-cells.ts";
import type { SelectorRequirement } from "../kube/selectors.ts";

/** No webhook can read a clock, so an exemption leaves the registration this long before it expires. */
export const EXPIRY_MARGIN_MS = 10 * 60_000;
/** A selector cannot say "or", so each label of a namespace adds webhooks. Further exemptions hold only in Sluice. */
const MAX_CELLS = 16;

type Exemption = HookPlan["exemptions"][number];

/** Some of a webhook's requests. Each request is in exactly one part. */
export interface Part {
  /** For the webhook's name. */
  readonly suffix: string;
  readonly terms: readonly SelectorRequirement[];
  readonly conditions: readonly { name: string; expression: string }[];
  readonly isExempt: boolean;
}

/** The namespaces that have these terms, and the exemptions that can apply in them. */
interface Cell {
  readonly terms: readonly SelectorRequirement[];
  readonly exemptions: readonly Exemption[];
}

const text = (value: unknown) => JSON.stringify(value);
const IS_NAMESPACE = "request.resource.group == '' && request.resource.resource == 'namespaces'";
const OBJECT = "(object == null ? oldObject : object)";

function labelTest({ key, operator = "", values }: SelectorRequirement): string {
  const labels = `${OBJECT}.metadata.labels`;
  const exists = `has(${labels}) && ${text(key)} in ${labels}`;
  const test = operator?.endsWith("In") ? `${exists} && ${labels}[${text(key)}] in ${text(values)}` : exists;
  return operator === "In" || operator === "Exists" ? test : `!(${test})`;
}

/** CEL for all of an exemption but its namespaceSelector. An empty field is absent, and reading it would be an error. */
function testsOf({ namespaces, users, groups, objectSelector }: Exemption): string[] {
  const named = (field: string) => `has(${field}) && ${field} in ${text(namespaces)}`;
  return [
    namespaces && `(${IS_NAMESPACE} ? ${named(`${OBJECT}.metadata.name`)} : ${named("request.namespace")})`,
    users && `has(request.userInfo.username) && request.userInfo.username in ${text(users)}`,
    groups && `has(request.userInfo.groups) && request.userInfo.groups.exists(it, it in ${text(groups)})`,
    objectSelector && `!(has(request.subResource) && request.subResource in ${text(PARENT_SUBRESOURCES)})`,
    objectSelector && `has(${OBJECT}.metadata)`,
    ...termsOf(objectSelector).map(labelTest),
  ].filter((test) => test !== undefined);
}

const isWhollyExempt = ({ exemptions }: Cell) => exemptions.some((it) => testsOf(it).length === 0);

/** The cells outside the exemption's namespaces come first. */
function divide(cell: Cell, exemption: Exemption): Cell[] {
  if (isWhollyExempt(cell)) return [cell];
  const terms = termsOf(exemption.namespaceSelector);
  const others = outside(cell.terms, terms).map((it) => ({ ...cell, terms: it }));
  return [...others, { terms: [...cell.terms, ...terms], exemptions: [...cell.exemptions, exemption] }];
}

function partsIn(cell: Cell, at: number): Part[] {
  const { terms } = cell;
  const suffix = at === 0 ? "" : `-${at + 1}`;
  // A cluster-scoped object meets every namespaceSelector, and belongs to the first cell alone.
  const scoped = { name: "sluice.internal/in-namespace", expression: `has(request.namespace) || ${IS_NAMESPACE}` };
  const conditions = at === 0 ? [] : [scoped];
  const enforced = { suffix, terms, conditions, isExempt: false };
  const exempt = { ...enforced, suffix: `${suffix}-exempt`, isExempt: true };
  if (cell.exemptions.length === 0) return [enforced];
  if (isWhollyExempt(cell)) return [exempt];
  const expression = cell.exemptions.map((it) => `(${testsOf(it).join(" && ")})`).join(" || ");
  return [
    {
      ...enforced,
      conditions: [...conditions, { name: "sluice.internal/not-exempt", expression: `!(${expression})` }],
    },
    { ...exempt, conditions: [...conditions, { name: "sluice.internal/exempt", expression }] },
  ];
}

export function partsOf({ exemptions }: HookPlan): Part[] {
  let cells: Cell[] = [{ terms: [], exemptions: [] }];
  for (const exemption of exemptions) {
    const divided = cells.flatMap((cell) => divide(cell, exemption));
    if (Date.now() + EXPIRY_MARGIN_MS < (exemption.expires ?? Infinity) && divided.length <= MAX_CELLS) cells = divided;
  }
  return cells.flatMap(partsIn);
}
