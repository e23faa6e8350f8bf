// One identity provider: its name, its type and the block of that type.
import { unescape } from "node:querystring";
import { pathSegmentFault } from "../../../../sdk/kube.ts";
import { fault, faultIn, oneOf, optionalReference, required, requiredReference, type Faults } from "../faults.ts";
import { gitHubFaults, gitLabFaults, googleFaults, openIdFaults } from "./clients.ts";
import { ldapFaults } from "./ldap.ts";
import { BLOCKS, type Block, type BlockName, type Provider } from "./shapes.ts";
import { httpsUrlFaults, urlFaults } from "./url.ts";

function* remoteFaults(field: string, remote: Block<"basicAuth">): Faults {
  yield* httpsUrlFaults(`${field}.url`, remote.url);
  for (const key of ["ca", "tlsClientCert", "tlsClientKey"] as const)
    yield* optionalReference(`${field}.${key}`, remote[key]);
}

function* keystoneFaults(field: string, keystone: Block<"keystone">): Faults {
  yield* remoteFaults(field, keystone);
  yield* required(`${field}.domainName`, keystone.domainName);
}

function* requestHeaderFaults(field: string, proxy: Block<"requestHeader">): Faults {
  yield* requiredReference(`${field}.ca`, proxy.ca);
  yield* required(`${field}.headers`, proxy.headers);
  if (!proxy.challengeURL && !proxy.loginURL) yield fault(field, "needs a challengeURL or a loginURL");
  for (const key of ["challengeURL", "loginURL"] as const) {
    if (!proxy[key]) continue;
    const urlField = `${field}.${key}`;
    yield* urlFaults(urlField, proxy[key], function* ({ query, path }) {
      if (!/\$\{(?:url|query)\}/.test(query)) {
        yield fault(urlField, "must pass the request on, with ${url} or ${query} in its query");
      }
      if (key === "loginURL" && !unescape(path).endsWith("/authorize")) {
        yield fault(urlField, 'must have a path that ends in "/authorize"');
      }
    });
  }
}

function inBlock<Name extends BlockName>(
  name: Name,
  check: (field: string, block: NonNullable<Provider[Name]>, provider: Provider) => Faults,
) {
  return function* (field: string, provider: Provider): Faults {
    const block = provider[name];
    if (block) yield* check(`${field}.${name}`, block, provider);
    else yield fault(`${field}.${name}`, `is required for the type ${provider.type}`);
    for (const other of Object.keys(BLOCKS) as BlockName[]) {
      if (other !== name && provider[other])
        yield fault(`${field}.${other}`, `does not go with the type ${provider.type}`);
    }
  };
}

const TYPES = new Map([
  ["BasicAuth", inBlock("basicAuth", remoteFaults)],
  ["GitHub", inBlock("github", gitHubFaults)],
  ["GitLab", inBlock("gitlab", gitLabFaults)],
  ["Google", inBlock("google", googleFaults)],
  ["HTPasswd", inBlock("htpasswd", (field, { fileData }) => requiredReference(`${field}.fileData`, fileData))],
  ["Keystone", inBlock("keystone", keystoneFaults)],
  ["LDAP", inBlock("ldap", ldapFaults)],
  ["OpenID", inBlock("openID", openIdFaults)],
  ["RequestHeader", inBlock("requestHeader", requestHeaderFaults)],
]);

export function* providerFaults(field: string, provider: Provider): Faults {
  const { name, mappingMethod, type } = provider;
  yield* required(`${field}.name`, name);
  // An identity is named `provider:user`.
  yield* faultIn(`${field}.name`, name?.includes(":") ? 'must not contain ":"' : pathSegmentFault(name ?? ""));
  if (mappingMethod) yield* oneOf(`${field}.mappingMethod`, mappingMethod, ["add", "claim", "lookup"]);
  yield* TYPES.get(type ?? "")?.(field, provider) ?? oneOf(`${field}.type`, type, [...TYPES.keys()]);
}
