import { unescape } from "node:querystring";
import { ldapFilterFault } from "../../../ldap-filter.ts";
import { fault, faultIn, optionalReference, required, type Faults } from "../faults.ts";
import type { Block } from "./shapes.ts";
import { hasBadEscape, parseUrl, type UrlParts } from "./url.ts";

const FORM = "must have the form ldap[s]://host/dn?attributes?scope?filter?extensions";
const SCOPES = ["", "base", "one", "sub"];

const decode = (text: string) => unescape(text.replaceAll("+", " "));

function searchFault(url: UrlParts | undefined): string | undefined {
  if (url?.scheme !== "ldap" && url?.scheme !== "ldaps") return FORM;
  const [attributes = "", scope = "", filter = "", extensions = "", excess] = url.query.split("?", 5);
  if (excess !== undefined) return FORM;
  if ([attributes, scope, filter].some(hasBadEscape)) return 'has a "%" that two hexadecimal digits do not follow';
  if (!SCOPES.includes(decode(scope))) return "has a scope other than base, one and sub";
  const filterFault = filter && ldapFilterFault(decode(filter));
  if (filterFault) return `has a filter that ${filterFault}`;
  return /(?:^|,)!/.test(extensions) ? "has a critical extension, and none is supported" : undefined;
}

export function* ldapFaults(field: string, ldap: Block<"ldap">): Faults {
  const url = parseUrl(ldap.url ?? "");
  yield* faultIn(`${field}.url`, searchFault(url));
  yield* required(`${field}.attributes.id`, ldap.attributes?.id);
  yield* optionalReference(`${field}.bindPassword`, ldap.bindPassword);
  yield* optionalReference(`${field}.ca`, ldap.ca);
  if (!ldap.bindDN !== !ldap.bindPassword?.name) {
    yield fault(`${field}.bindDN`, "must be set exactly if bindPassword is");
    yield fault(`${field}.bindPassword.name`, "must be set exactly if bindDN is");
  }
  if (!ldap.insecure) return;
  if (url?.scheme === "ldaps") yield fault(`${field}.url`, "must not use ldaps where insecure is true");
  if (ldap.ca?.name) yield fault(`${field}.ca`, "must be left out where insecure is true");
}
