// What the LDAP and Active Directory providers' configurations hold.
import { shape } from "../../../sdk/index.ts";
import { ldapFilterFault } from "../../ldap-filter.ts";

const { boolean, integer, string } = shape;

type FaultOf = (text: string) => string | undefined;

export interface Directory {
  readonly form: shape.Shape<Record<string, unknown>>;
  /** The strings that have a syntax. */
  readonly syntax: readonly (readonly [field: string, faultOf: FaultOf])[];
}

const isAttribute = (text: string) =>
  /^[A-Za-z][A-Za-z\d-]*$/.test(text) || text.split(".").every((arc) => /^(?:0|[1-9]\d*)$/.test(arc));

const attribute: FaultOf = (text) =>
  isAttribute(text) ? undefined : 'must be a letter and then letters, digits and "-", or an OID';
const attributes: FaultOf = (text) =>
  text.split("|").every(isAttribute) ? undefined : 'must be attribute names or OIDs joined by "|"';

const COMMON_SYNTAX = {
  userSearchAttribute: attributes,
  userLoginAttribute: attribute,
  userObjectClass: attribute,
  userNameAttribute: attribute,
  userEnabledAttribute: attribute,
  groupSearchAttribute: attribute,
  groupObjectClass: attribute,
  groupNameAttribute: attribute,
  groupDNAttribute: attribute,
  groupMemberUserAttribute: attribute,
  groupMemberMappingAttribute: attribute,
  userLoginFilter: ldapFilterFault,
  userSearchFilter: ldapFilterFault,
  groupSearchFilter: ldapFilterFault,
};

const COMMON_FIELDS = {
  servers: shape.strings,
  port: integer,
  tls: boolean,
  starttls: boolean,
  certificate: string,
  connectionTimeout: integer,
  serviceAccountPassword: string,
  userDisabledBitMask: integer,
  userSearchBase: string,
  groupSearchBase: string,
  nestedGroupMembershipEnabled: boolean,
};

function directory(fields: Record<string, shape.Shape<unknown>>, ownSyntax: Record<string, FaultOf> = {}): Directory {
  const syntax = Object.entries({ ...COMMON_SYNTAX, ...ownSyntax });
  const texts = Object.fromEntries(syntax.map(([field]) => [field, string]));
  return { form: shape.object({ ...COMMON_FIELDS, ...fields, ...texts }), syntax };
}

const ldap = directory(
  { serviceAccountDistinguishedName: string, searchUsingServiceAccount: boolean },
  { userMemberAttribute: attribute },
);

/** By the AuthConfig's `type`. */
export const DIRECTORIES: ReadonlyMap<string, Directory> = new Map([
  ["openLdapConfig", ldap],
  ["freeIpaConfig", ldap],
  ["activeDirectoryConfig", directory({ serviceAccountUsername: string, defaultLoginDomain: string })],
]);
