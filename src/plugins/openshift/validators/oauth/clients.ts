// The providers to which the cluster is an OAuth client.
import { isIP } from "node:net";
import { dnsSubdomainFault } from "../../../../sdk/kube.ts";
import { each, fault, optionalReference, required, requiredReference, type Faults } from "../faults.ts";
import type { Block, Provider } from "./shapes.ts";
import { httpsUrlFaults, parseUrl } from "./url.ts";

/** Users then exist beforehand, so a public provider does not open the cluster to everybody. */
const looksUp = (provider: Provider) => provider.mappingMethod === "lookup";

function* clientFaults(field: string, client: Pick<Block<"google">, "clientID" | "clientSecret">): Faults {
  yield* required(`${field}.clientID`, client.clientID);
  yield* requiredReference(`${field}.clientSecret`, client.clientSecret);
}

const unlessMatches = (pattern: RegExp, message: string) => (field: string, text: string) =>
  pattern.test(text) ? [] : [fault(field, message)];

function* gitHubHostFaults(field: string, { hostname, ca }: Block<"github">): Faults {
  yield* optionalReference(`${field}.ca`, ca);
  if (!hostname) {
    if (ca?.name) yield fault(`${field}.ca`, "needs a hostname");
  } else if (`.${hostname}`.endsWith(".github.com")) {
    yield fault(`${field}.hostname`, "must be left out for github.com");
  } else if (dnsSubdomainFault(hostname) && (!isIP(hostname) || hostname.includes("%"))) {
    yield fault(`${field}.hostname`, "must be a lower-case DNS name or an IP address");
  }
}

export function* gitHubFaults(field: string, github: Block<"github">, provider: Provider): Faults {
  const { organizations, teams } = github;
  yield* clientFaults(field, github);
  if (organizations?.length && teams?.length) {
    yield fault(`${field}.organizations`, "must not stand beside teams");
    yield fault(`${field}.teams`, "must not stand beside organizations");
  }
  if (!organizations?.length && !teams?.length && !github.hostname && !looksUp(provider)) {
    yield fault(field, "would admit every GitHub user: set organizations, teams, hostname or the mappingMethod lookup");
  }
  yield* each(`${field}.organizations`, organizations, unlessMatches(/^[^/]+$/, 'must be a name without "/"'));
  yield* each(`${field}.teams`, teams, unlessMatches(/^[^/]+\/[^/]+$/, "must have the form organization/team"));
  yield* gitHubHostFaults(field, github);
}

export function* gitLabFaults(field: string, gitlab: Block<"gitlab">): Faults {
  yield* clientFaults(field, gitlab);
  yield* httpsUrlFaults(`${field}.url`, gitlab.url);
  yield* optionalReference(`${field}.ca`, gitlab.ca);
}

export function* googleFaults(field: string, google: Block<"google">, provider: Provider): Faults {
  yield* clientFaults(field, google);
  if (!google.hostedDomain && !looksUp(provider)) {
    yield fault(`${field}.hostedDomain`, "is required, unless the mappingMethod is lookup");
  }
}

const scopeFaults = unlessMatches(/^[!#-[\]-~]*$/, "must be printable ASCII without spaces, quotes or backslashes");

export function* openIdFaults(field: string, openId: Block<"openID">): Faults {
  const issuer = parseUrl(openId.issuer ?? "");
  yield* clientFaults(field, openId);
  yield* httpsUrlFaults(`${field}.issuer`, openId.issuer);
  if (openId.issuer?.endsWith("/")) yield fault(`${field}.issuer`, 'must not end in "/"');
  if (issuer?.query || issuer?.fragment) yield fault(`${field}.issuer`, "must have no query and no fragment");
  yield* optionalReference(`${field}.ca`, openId.ca);
  yield* each(`${field}.extraScopes`, openId.extraScopes, scopeFaults);
}
