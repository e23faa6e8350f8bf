// Kubernetes' rules for names. Each function gives the fault as a phrase that follows the name ("must …"),
// or undefined for a good name. Lengths are checked first and no pattern nests a repeat, so all take linear time.

const LABEL_LENGTH = 63;
const SUBDOMAIN_LENGTH = 253;

const DNS_LABEL = /^[a-z0-9](?:[a-z0-9-]*[a-z0-9])?$/;
const LABEL_WORD = /^[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?$/;

const WORD_RULE = 'letters, digits, "-", "_" and ".", with a letter or digit at each end';

const tooLong = (limit: number): string => `must have at most ${limit} characters`;

/** RFC 1123: the name of a namespace, for example. */
export function dnsLabelFault(name: string): string | undefined {
  if (name.length > LABEL_LENGTH) return tooLong(LABEL_LENGTH);
  if (DNS_LABEL.test(name)) return undefined;
  return 'must be a DNS label: lower-case letters, digits and "-", with a letter or digit at each end';
}

/** RFC 1123: the name of most objects. As in Kubernetes, only the whole has a limit on its length. */
export function dnsSubdomainFault(name: string): string | undefined {
  if (name.length > SUBDOMAIN_LENGTH) return tooLong(SUBDOMAIN_LENGTH);
  if (name.split(".").every((part) => DNS_LABEL.test(part))) return undefined;
  return 'must be a DNS subdomain: parts of lower-case letters, digits and "-" joined by ".", each with a letter or digit at both ends';
}

/** A qualified name, `[prefix/]name`. The keys of taints and finalizers follow the same rule. */
export function labelKeyFault(key: string): string | undefined {
  const slash = key.indexOf("/");
  const prefixFault = slash < 0 ? undefined : dnsSubdomainFault(key.slice(0, slash));
  if (prefixFault) return `has a prefix that ${prefixFault}`;
  const name = key.slice(slash + 1);
  if (name.length > LABEL_LENGTH) return `${tooLong(LABEL_LENGTH)}, its prefix aside`;
  if (LABEL_WORD.test(name)) return undefined;
  return `must be an optional DNS prefix and "/", then a name of ${WORD_RULE}`;
}

export function labelValueFault(value: string): string | undefined {
  if (value.length > LABEL_LENGTH) return tooLong(LABEL_LENGTH);
  return value === "" || LABEL_WORD.test(value) ? undefined : `must be empty or consist of ${WORD_RULE}`;
}

/** The loosest rule, which RBAC's objects follow: the name fits in a URL's path. The empty name passes. */
export function pathSegmentFault(name: string): string | undefined {
  if (name === "." || name === "..") return 'must not be "." or ".."';
  return /[/%]/.test(name) ? 'must not contain "/" or "%"' : undefined;
}
