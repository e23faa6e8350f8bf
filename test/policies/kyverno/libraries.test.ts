import { expect, test } from "vitest";
import { issueAuthority } from "../../../src/certs/issue.ts";
import { DEFAULT_CERTIFICATE_SETTINGS } from "../../../src/plan/config/certificates.ts";
import { check } from "./support.ts";

const DIGEST = `sha256:${"a".repeat(64)}`;

test.each([
  "image('nginx').registry() + ' ' + image('nginx').repository() == 'index.docker.io library/nginx'",
  "image('nginx').tag() == 'latest' && !image('nginx').containsDigest() && !isImage('A B')",
  `cel.bind(i, parseImageReference('a.io:5/b:1@${DIGEST}'), i.tag() == '' && i.identifier() == '${DIGEST}')`,
  "parseServiceAccount('system:serviceaccount:a:b').Namespace == 'a' && parseServiceAccount('kim').Name == ''",
  "json.unmarshal('{\"a\": [1]}').a[0] + 0.5 == 1.5",
  "json.marshal({'b': 1, 'a': ['<']}) == r'{\"a\":[\"\\u003c\"],\"b\":1}'",
  "yaml.parse('a: {b: yes}').a.b",
  "gzip.decompress(gzip.compress('text')) == 'text'",
  "md5('') == 'd41d8cd98f00b204e9800998ecf8427e' && hash.sha256('').startsWith('e3b0c442') && size(sha1('')) == 40",
  "time.now() > timestamp('2024-01-01T00:00:00Z')",
  "time.toCron(timestamp('2024-03-05T06:07:00Z')) == '7 6 5 3 2'",
  "time.truncate(timestamp('2024-03-05T06:07:00Z'), duration('1h')) == timestamp('2024-03-05T06:00:00Z')",
  "random().matches('^[0-9a-z]{8}$') && random('x-[A-F]{3}').matches('^x-[A-F]{3}$')",
  "listObjToMap([{'k': 'a'}], [{'v': 1}], 'k', 'v') == {'a': 1}",
  "math.round(1.26, 1) == 1.3 && string(base64.decode('YQ==')) == 'a' && regex.replace('ab', 'a', 'c') == 'cb'",
  "'plain'.orValue('other') == 'plain' && size([1, 'mixed']) == 2",
  "request.object.metadata.name == 'c' && [1].all(resource, resource == 1)",
])("%s", async (expression) => {
  expect(await check(expression)).toMatchObject({ result: "pass" });
});

test.each([
  ["json.unmarshal('{secret')", /the value is not JSON$/],
  ["yaml.parse('&a [*a]')", /not YAML$/],
  ["gzip.decompress(b'plain')", /not gzip/],
  ["x509.decode('text')", /not a PEM certificate/],
  ["random('((a{1000}){1000}){1000}')", /cost limit/],
  ["random('(')", /not a pattern/],
])("%s fails", async (call, message) => {
  expect((await check(`dyn(${call}) != null`)).message).toMatch(message);
});

test("two variables that are random differ, and each keeps its value over a wait", async () => {
  const variables = ["a", "b"].map((name) => ({ name, expression: "random()" }));
  const waits = "resource.List('v1', 'secrets', 'shop', {'a': variables.a}) != null";
  expect((await check(`variables.a != variables.b && ${waits}`, { spec: { variables } })).result).toBe("pass");
});

test("x509.decode describes a certificate", async () => {
  const { certificate } = await issueAuthority(DEFAULT_CERTIFICATE_SETTINGS);
  const holds = "c.IsCA && c.Issuer.CommonName != '' && timestamp(c.NotAfter) > time.now()";
  expect((await check(`cel.bind(c, x509.decode(${JSON.stringify(String(certificate))}), ${holds})`)).result).toBe(
    "pass",
  );
});
