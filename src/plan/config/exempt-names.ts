// The names in an exemption are compared whole, so one that nobody can have would exempt nothing.
import { dnsLabelFault } from "../../kube/names.ts";

const ACCOUNT = "system:serviceaccount:";
const ACCOUNTS = "system:serviceaccounts";
const SYSTEM_GROUPS = ["system:authenticated", "system:unauthenticated", "system:masters", "system:nodes", ACCOUNTS];

const asGroup = (group: string) => `names no user (did you mean groups: ["${group}"]?)`;
const meaning = (name: string, meant: string) => (name === meant ? undefined : `(did you mean "${meant}"?)`);

export function namespaceSlip(name: string): string | undefined {
  if (name.includes("*")) return "is a pattern: list each name, or use namespaceSelector";
  const fault = dnsLabelFault(name);
  const tidy = name.trim().toLowerCase().replaceAll("_", "-");
  return fault && (dnsLabelFault(tidy) ? fault : `names no namespace ${meaning(name, tidy)}`);
}

export function userSlip(name: string): string | undefined {
  if (name !== name.trim()) return `has a space at one end ${meaning(name, name.trim())}`;
  if (name === "*") return asGroup("system:authenticated");
  if (name === "system:node:*") return asGroup("system:nodes");
  if (SYSTEM_GROUPS.includes(name)) return asGroup(name);
  const [, namespace, account = "*"] = /^system:serviceaccounts?:([^:/]+)(?:[:/](.+))?$/.exec(name) ?? [];
  if (namespace && account === "*") return asGroup(namespace === "*" ? ACCOUNTS : `${ACCOUNTS}:${namespace}`);
  if (name.includes("*")) return "is a pattern: list each name, or use groups";
  const hint = namespace && meaning(name, `${ACCOUNT}${namespace}:${account}`);
  return hint && `names no service account ${hint}`;
}

export function groupSlip(name: string): string | undefined {
  if (name !== name.trim()) return `has a space at one end ${meaning(name, name.trim())}`;
  const [, namespace, account = "*"] = /^system:serviceaccounts?:([^:]+)(?::(.+))?$/.exec(name) ?? [];
  if (namespace && account !== "*")
    return `names no group (did you mean users: ["${ACCOUNT}${namespace}:${account}"]?)`;
  const hint = namespace && meaning(name, namespace === "*" ? ACCOUNTS : `${ACCOUNTS}:${namespace}`);
  if (hint) return `names no group ${hint}`;
  return name.includes("*") ? "is a pattern: list each name" : undefined;
}
