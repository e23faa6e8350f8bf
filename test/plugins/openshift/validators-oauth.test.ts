import { expect, test } from "vitest";
import { faultyFields, judge, setting } from "./validators-support.ts";

const [ref, bad] = [{ name: "ref" }, { name: "Not A Name" }];
const client = { clientID: "id", clientSecret: ref };
const url = "https://id.example.com";
const challengeURL = `${url}/challenge?\${query}`;

const GOOD = {
  basicAuth: ["BasicAuth", { url }],
  github: ["GitHub", { ...client, organizations: ["acme"] }],
  gitlab: ["GitLab", { ...client, url }],
  google: ["Google", { ...client, hostedDomain: "example.com" }],
  htpasswd: ["HTPasswd", { fileData: ref }],
  keystone: ["Keystone", { url, domainName: "default" }],
  ldap: ["LDAP", { url: "ldaps://ldap.example.com/ou=people?uid", attributes: { id: ["dn"] } }],
  openID: ["OpenID", { ...client, issuer: url }],
  requestHeader: ["RequestHeader", { ca: ref, headers: ["X-User"], loginURL: `${url}/authorize?then=\${url}` }],
};

const provider = (block, changes = {}, more = {}) => ({
  name: block,
  type: GOOD[block][0],
  [block]: { ...GOOD[block][1], ...changes },
  ...more,
});
const oauth = (...identityProviders) => setting("OAuth", { identityProviders });
const faultsOf = async (...providers) =>
  (await faultyFields(oauth(...providers))).map((field) => field.replace("spec.identityProviders", ""));

test("one provider of each type passes", async () => {
  expect(await faultsOf(...Object.keys(GOOD).map((block) => provider(block)))).toEqual([]);
});

test.each([
  [{ name: "" }, "name"],
  [{ name: "a:b" }, "name"],
  [{ name: ".." }, "name"],
  [{ mappingMethod: "generate" }, "mappingMethod"],
  [{ type: "constructor" }, "type"],
  [{ type: undefined }, "type"],
  [{ htpasswd: null }, "htpasswd"],
  [{ google: {} }, "google"],
])("a provider with %j", async (more, field) => {
  expect(await faultsOf(provider("htpasswd", {}, more))).toEqual([`[0].${field}`]);
});

test.each([
  ["htpasswd", { fileData: {} }, ["fileData.name"]],
  [
    "basicAuth",
    { ca: bad, tlsClientCert: bad, tlsClientKey: bad },
    ["ca.name", "tlsClientCert.name", "tlsClientKey.name"],
  ],
  ["keystone", { url: "", domainName: "" }, ["url", "domainName"]],
  [
    "gitlab",
    { clientID: "", clientSecret: bad, url: "http://a", ca: bad },
    ["clientID", "clientSecret.name", "url", "ca.name"],
  ],
  ["google", { hostedDomain: "" }, ["hostedDomain"]],
  ["github", { teams: ["a/b"] }, ["organizations", "teams"]],
  ["github", { organizations: [] }, [""]],
  ["github", { organizations: ["a/b", ""] }, ["organizations[0]", "organizations[1]"]],
  ["github", { organizations: [], teams: ["a/b", "a", "a/", "a/b/c"] }, ["teams[1]", "teams[2]", "teams[3]"]],
  ["github", { organizations: [], hostname: "notgithub.com", ca: ref }, []],
  ["github", { hostname: "fd00::1" }, []],
  ["github", { hostname: "api.github.com" }, ["hostname"]],
  ["github", { hostname: "example.com:443" }, ["hostname"]],
  ["github", { ca: ref }, ["ca"]],
  ["openID", { issuer: `${url}/` }, ["issuer"]],
  ["openID", { issuer: `${url}?a` }, ["issuer"]],
  ["openID", { issuer: `${url}#a` }, ["issuer"]],
  ["openID", { extraScopes: ["![]~", "a b", "\\"] }, ["extraScopes[1]", "extraScopes[2]"]],
  ["ldap", { bindDN: "cn=a", bindPassword: ref }, []],
  ["ldap", { bindPassword: ref }, ["bindDN", "bindPassword.name"]],
  ["ldap", { attributes: null }, ["attributes.id"]],
  ["ldap", { insecure: true, ca: ref }, ["url", "ca"]],
  ["requestHeader", { ca: {}, headers: [], loginURL: "" }, ["ca.name", "headers", ""]],
  [
    "requestHeader",
    { loginURL: `${url}/authorize/?\${query}`, challengeURL: `${url}#\${url}` },
    ["challengeURL", "loginURL"],
  ],
])("%s with %j", async (block, changes, fields) => {
  expect(await faultsOf(provider(block, changes))).toEqual(fields.map((it) => `[0].${block}${it && "."}${it}`));
});

test("with lookup, a public provider needs no limit", async () => {
  const lookup = { mappingMethod: "lookup" };
  const providers = [
    provider("google", { hostedDomain: "" }, lookup),
    provider("github", { organizations: [] }, lookup),
  ];
  expect(await faultsOf(...providers)).toEqual([]);
});

test.each([
  [
    "basicAuth",
    true,
    ["HTTPS://a", "https://u:p@a:99999/b c?%", "https://[fe80::1%25eth0]:1", "https://bücher.example"],
  ],
  ["basicAuth", false, ["https:a", "//a", " https://a", "https://a b", "https://a\\b", "https://a:b", "https://a/%zz"]],
  ["basicAuth", false, ["https://a/\n", "https://[::1", "https://u u@a", "https://%41", "https://u@", "https://a#%"]],
  ["ldap", true, ["ldap://", "ldap:///dc=a??one", "ldap://a/??sub?%28cn=a+b%29?x=!,y", "ldap://a/?uid??(&(a=b)(c=*))"]],
  [
    "ldap",
    false,
    ["", "https://a", "ldap://a/??all", "ldap://a/???cn=a", "ldap://a/????x,!y", "ldap://a/?????", "ldap://a/?%"],
  ],
])("the URLs of %s pass: %s", async (block, passes, urls) => {
  for (const text of urls) {
    expect(await faultsOf(provider(block, { url: text })), text).toEqual(passes ? [] : [`[0].${block}.url`]);
  }
});

test("a refusal does not repeat a URL's password", async () => {
  const { message } = await judge.validate({ object: oauth(provider("basicAuth", { url: "http://a:hunter2@b" })) });
  expect(message).toContain("https");
  expect(message).not.toContain("hunter2");
});

test("names are unique", async () => {
  expect(await faultsOf(provider("google"), provider("google"))).toEqual(["[1].name"]);
});

test("a challengeURL excludes another, and providers that ask for a password", async () => {
  const proxy = (name) => provider("requestHeader", { challengeURL }, { name });
  const messageOf = async (other) => (await judge.validate({ object: oauth(proxy("first"), other) })).message;
  expect(await messageOf(provider("google"))).toBeUndefined();
  expect(await messageOf(proxy("second"))).toMatch(/"first".*"second"/);
  expect(await messageOf(provider("ldap"))).toMatch(/"first".*"ldap"/);
});

test.each([
  [{ tokenConfig: { accessTokenInactivityTimeout: "300s", accessTokenMaxAgeSeconds: 0 } }, []],
  [{ tokenConfig: { accessTokenInactivityTimeout: "4m59s" } }, ["spec.tokenConfig.accessTokenInactivityTimeout"]],
  [{ tokenConfig: { accessTokenInactivityTimeout: "1d" } }, ["spec.tokenConfig.accessTokenInactivityTimeout"]],
  [{ tokenConfig: { accessTokenMaxAgeSeconds: -1 } }, ["spec.tokenConfig.accessTokenMaxAgeSeconds"]],
  [{ templates: { login: ref, providerSelection: bad } }, ["spec.templates.providerSelection.name"]],
])("the spec %j", async (spec, fields) => {
  expect(await faultyFields(setting("OAuth", spec))).toEqual(fields);
});

test("a refusal lists at most a hundred faults", async () => {
  expect(await faultsOf(provider("openID", { extraScopes: Array(5000).fill(" ") }))).toHaveLength(100);
});
