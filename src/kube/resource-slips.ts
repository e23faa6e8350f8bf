// Why a name in a rule or a read stands for no resource, and what was most likely meant.
import { closest, distance } from "fastest-levenshtein";
import { BUILT_IN_RESOURCES, type ServedResource } from "./built-in-resources.ts";
import { pluralOf } from "./state-kinds.ts";

/** One of a rule's resources, with all of its groups and versions. Any part may be `*`. */
export interface Target {
  readonly groups: readonly string[];
  readonly versions: readonly string[];
  readonly resource: string;
}

export interface Slip {
  readonly wrong: "group" | "version" | "resource";
  readonly meant: string | undefined;
  readonly text: string;
}

const lists = (names: readonly string[], name: string) => names.includes("*") || names.includes(name);
const quoted = (names: readonly string[]) => names.map((name) => JSON.stringify(name)).join(" or ");
const parentOf = (resource: string) => resource.split("/")[0] ?? "";
export const isNear = (left: string, right: string) => distance(left, right) <= 2;

function covers(pattern: string, resource: string): boolean {
  const [wanted, wantedChild = ""] = pattern.split("/");
  const [parent, child = ""] = resource.split("/");
  return (wanted === "*" || wanted === parent) && (wantedChild === "*" || wantedChild === child);
}

export function matching({ groups, versions, resource }: Target, served: readonly ServedResource[]): ServedResource[] {
  return served.filter((it) => lists(groups, it.group) && lists(versions, it.version) && covers(resource, it.resource));
}

function slip(wrong: Slip["wrong"], cause: string, meant: string | undefined): Slip {
  return { wrong, meant, text: meant === undefined ? cause : `${cause} (did you mean ${JSON.stringify(meant)}?)` };
}

function nearest(name: string, names: readonly string[]): string | undefined {
  return names.length > 0 ? closest(name, names) : undefined;
}

/** `undefined` if something that is served matches. */
export function slipIn(target: Target, served: readonly ServedResource[]): Slip | undefined {
  if (matching(target, served).length > 0) return undefined;
  const { groups, versions, resource } = target;
  const [inOtherVersion] = matching({ ...target, versions: ["*"] }, served);
  if (inOtherVersion)
    return slip("version", `"${resource}" has no version ${quoted(versions)}`, inOtherVersion.version);

  const lacking = `there is no "${resource}" in the API group ${quoted(groups)}`;
  const homes = served.filter((it) => covers(resource, it.resource)).map(({ group }) => group);
  const siblings = served.filter(({ group }) => lists(groups, group)).map((it) => it.resource);
  if (homes.length > 0 && (siblings.length === 0 || parentOf(resource) !== "*"))
    return slip("group", lacking, nearest(groups[0] ?? "", homes));
  const plural = resource.replace(/^[^/]+/, pluralOf);
  return slip("resource", lacking, siblings.includes(plural) ? plural : nearest(resource, siblings));
}

const BUILT_IN_GROUPS = [...new Set(BUILT_IN_RESOURCES.map(({ group }) => group))];

/** A CRD's group has a dot. `extensions` serves nothing any more, but rules still list it beside its heirs. */
const isNoGroup = (group: string) => !group.includes(".") && ![...BUILT_IN_GROUPS, "extensions", "*"].includes(group);

/** A slip that no CRD, and no later Kubernetes, would put right. */
export function certainSlipIn(target: Target): Slip | undefined {
  const { groups, resource } = target;
  const found = slipIn(target, BUILT_IN_RESOURCES);
  const unknown = groups.find(isNoGroup);
  if (unknown !== undefined && found?.wrong !== "group") {
    const meant = ["core", "v1"].includes(unknown) ? "" : nearest(unknown, BUILT_IN_GROUPS.filter(Boolean));
    return slip("group", `there is no API group "${unknown}"`, meant);
  }
  if (!found) return undefined;
  const { wrong, meant = "" } = found;
  if (groups.includes("*")) return wrong === "resource" && meant === pluralOf(resource) ? found : undefined;
  const custom = groups.filter((group) => group.includes(".") && !BUILT_IN_GROUPS.includes(group));
  if (custom.length > 0) {
    const isMistyped = wrong === "group" && parentOf(resource) !== "*" && custom.every((it) => isNear(it, meant));
    return isMistyped ? found : undefined;
  }
  // The groups with a dot are those that still gain resources.
  const mayBeNew = wrong === "resource" && groups.some((group) => group.includes("."));
  const isClose = isNear(resource, meant) || meant === pluralOf(resource) || parentOf(resource) === parentOf(meant);
  return mayBeNew && !isClose ? undefined : found;
}
