// config.openshift.io/ValidateOAuth: the OAuth server can start with these settings, and everybody can still log in.
import { parseGoDuration } from "../../../../sdk/kube.ts";
import { each, fault, notNegative, optionalReference, type Faults } from "../faults.ts";
import { CONFIG_GROUP, validator } from "../validator.ts";
import { providerFaults } from "./providers.ts";
import { oauthShape, type Provider } from "./shapes.ts";

const PROVIDERS = "spec.identityProviders";
const MIN_INACTIVITY_NS = 5n * 60n * 10n ** 9n;
const ASK_FOR_PASSWORDS = new Set(["BasicAuth", "GitLab", "HTPasswd", "Keystone", "LDAP", "OpenID"]);

const namesOf = (providers: readonly Provider[]) => providers.map(({ name }) => JSON.stringify(name ?? "")).join(", ");

/** A client without a browser gets one answer: a redirect to one place, or a request for its password. */
function* challengeFaults(providers: readonly Provider[]): Faults {
  const redirecting = providers.filter(
    ({ type, requestHeader }) => type === "RequestHeader" && requestHeader?.challengeURL,
  );
  const asking = providers.filter(({ type }) => ASK_FOR_PASSWORDS.has(type ?? ""));
  if (redirecting.length > 1) {
    yield fault(PROVIDERS, `only one provider may have a challengeURL, and these do: ${namesOf(redirecting)}`);
  }
  if (redirecting.length > 0 && asking.length > 0) {
    yield fault(
      PROVIDERS,
      `the challengeURL of ${namesOf(redirecting)} excludes providers that ask for a password: ${namesOf(asking)}`,
    );
  }
}

function* providerListFaults(providers: readonly Provider[]): Faults {
  const taken = new Set<unknown>();
  yield* each(PROVIDERS, providers, function* (field, provider) {
    yield* providerFaults(field, provider);
    if (provider.name && taken.has(provider.name)) yield fault(`${field}.name`, "is the name of an earlier provider");
    taken.add(provider.name);
  });
  yield* challengeFaults(providers);
}

export default validator(CONFIG_GROUP, "oauths", oauthShape, {
  *faults({ spec }) {
    yield* providerListFaults(spec?.identityProviders ?? []);
    const timeout = spec?.tokenConfig?.accessTokenInactivityTimeout;
    if (timeout != null && (parseGoDuration(timeout) ?? 0n) < MIN_INACTIVITY_NS) {
      yield fault("spec.tokenConfig.accessTokenInactivityTimeout", "must be a duration of at least 5m, such as 1h30m");
    }
    yield* notNegative("spec.tokenConfig.accessTokenMaxAgeSeconds", spec?.tokenConfig?.accessTokenMaxAgeSeconds);
    for (const page of ["login", "providerSelection", "error"] as const) {
      yield* optionalReference(`spec.templates.${page}`, spec?.templates?.[page]);
    }
  },
});
