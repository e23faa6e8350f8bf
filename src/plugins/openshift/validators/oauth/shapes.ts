import { shape } from "../../../../sdk/index.ts";
import { reference } from "../faults.ts";

const { boolean, integer, list, object, string, strings } = shape;

const client = { clientID: string, clientSecret: reference };
const remote = { url: string, ca: reference, tlsClientCert: reference, tlsClientKey: reference };

/** A provider holds the block of its type. */
export const BLOCKS = {
  basicAuth: object(remote),
  github: object({ ...client, organizations: strings, teams: strings, hostname: string, ca: reference }),
  gitlab: object({ ...client, url: string, ca: reference }),
  google: object({ ...client, hostedDomain: string }),
  htpasswd: object({ fileData: reference }),
  keystone: object({ ...remote, domainName: string }),
  ldap: object({
    url: string,
    bindDN: string,
    bindPassword: reference,
    insecure: boolean,
    ca: reference,
    attributes: object({ id: strings }),
  }),
  openID: object({ ...client, issuer: string, ca: reference, extraScopes: strings }),
  requestHeader: object({ loginURL: string, challengeURL: string, ca: reference, headers: strings }),
};

export type BlockName = keyof typeof BLOCKS;
export type Block<Name extends BlockName> = shape.Infer<(typeof BLOCKS)[Name]>;

const provider = object({ name: string, mappingMethod: string, type: string, ...BLOCKS });

export type Provider = shape.Infer<typeof provider>;

export const oauthShape = object({
  spec: object({
    identityProviders: list(provider),
    tokenConfig: object({ accessTokenInactivityTimeout: string, accessTokenMaxAgeSeconds: integer }),
    templates: object({ login: reference, providerSelection: reference, error: reference }),
  }),
});
