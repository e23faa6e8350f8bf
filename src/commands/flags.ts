// Parsers of flags' values. Commander puts the flag's name before their messages.
import { InvalidArgumentError, Option } from "commander";
import type { Address, ObjectName } from "../gateway/settings.ts";

const LABEL = "[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?";

export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number from ${min} to ${max}.`);
  };
}

function match(pattern: string, text: string, expected: string): (string | undefined)[] {
  const found = new RegExp(`^${pattern}$`).exec(text);
  if (!found) throw new InvalidArgumentError(`Expected ${expected}.`);
  return found.slice(1);
}

/** With no host, it is every interface. */
export function address(text: string): Address {
  const [bracketed, host, port = ""] = match(
    "(?:\\[(.+)\\]|([^:]*)):(\\d+)",
    text,
    "HOST:PORT, such as 127.0.0.1:8443 or :8443",
  );
  return { host: bracketed ?? (host || undefined), port: wholeNumber(0, 65_535)(port) };
}

export function namespaceName(text: string): string {
  return match(`(${LABEL})`, text, "the name of a namespace")[0] ?? "";
}

export function objectName(text: string): ObjectName {
  const [namespace = "", name = ""] = match(`(${LABEL})/([a-z0-9][-.a-z0-9]{0,252})`, text, "NAMESPACE/NAME");
  return { namespace, name };
}

export function serviceName(text: string): ObjectName & { port: number } {
  const [namespace = "", name = "", port = "443"] = match(
    `(${LABEL})/(${LABEL})(?::(\\d+))?`,
    text,
    "NAMESPACE/NAME[:PORT]",
  );
  return { namespace, name, port: wholeNumber(1, 65_535)(port) };
}

export function webhookUrl(text: string): string {
  const url = URL.parse(text);
  if (url?.protocol === "https:" && !/[?#]/.test(text) && !url.username) return url.href.replace(/\/+$/, "");
  throw new InvalidArgumentError("Expected an https URL with no user, query or fragment.");
}

export const configOption = () => new Option("--config <file>", "the config, in YAML or JSON").makeOptionMandatory();

export const stateOption = () =>
  new Option("--state <path>", "no cluster: the objects in this file or folder are the cluster").conflicts(
    "kubeconfig",
  );

export const kubeconfigOption = () =>
  new Option("--kubeconfig <file>", "a live cluster (default: KUBECONFIG, then the pod's service account)");
