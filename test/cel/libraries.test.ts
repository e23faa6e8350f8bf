// What neither the conformance cases nor the comparison with an API server reaches.
import { expect, test } from "vitest";
import * as cel from "../../src/cel/index.ts";
import { evaluate, evaluator } from "../support/cel.ts";

const evaluateExtended = evaluator({ libraries: [cel.BASE64, cel.BIND, cel.MATH, cel.REGEX, cel.MUTATION] });

test.each([
  "[1, 2, 3].slice(1, 2) == [2]",
  "[[1], [2, 3]].flatten() == [1, 2, 3] && [[[1]], [[2]]].flatten(2) == [1, 2]",
  "[2, 1, 2].distinct() == [2, 1] && [1, 2].reverse() == [2, 1]",
  "['b', '😀', '\\uffff', 'a'].sort() == ['a', 'b', '\\uffff', '😀']",
  "['bb', 'c', 'aa'].sortBy(s, size(s)) == ['c', 'bb', 'aa']",
  "lists.range(3) == [0, 1, 2]",
  "type(ip('::1')) == net.IP && type(cidr('::/0')) == net.CIDR",
  "quantity('1').add(1) == quantity('3').sub(1)",
  "jsonpatch.escapeKey('a/b~c') == 'a~1b~0c'",
  "math.round(3.14159, 2) == 3.14 && math.round(-2.5, 0) == -3.0 && math.round(1250.0, -2) == 1300.0",
  "math.sqrt(81) == 9.0",
  String.raw`regex.replace('a-b c-d', r'(\w)-(\w)', r'\2\\\1') == r'b\a d\c'`,
  "regex.replace('banana', 'a', '$0', 2) == 'b$0n$0na' && regex.replace('ab', '', '-') == '-a-b-'",
  "regex.extract('id:12', 'id:([0-9]+)') == optional.of('12') && !regex.extract('id:', 'id:([0-9]*)').hasValue()",
  "regex.extractAll('a1 b c2', '[a-z]([0-9]?)') == ['1', '2'] && regex.extractAll('a1 b', '[a-z]') == ['a', 'b']",
])("%s", (text) => expect(evaluateExtended(text)).toBe(true));

test.each([
  "[1].slice(0, 2)",
  "[dyn(1), dyn('a')].sort()",
  "base64.decode('a')",
  "base64.decode('a!==')",
  String.raw`regex.replace('a', 'a', r'\1')`,
  String.raw`regex.replace('a', 'a', '\\')`,
  "regex.extract('ab', '(a)(b)')",
])("%s fails", (text) => expect(evaluateExtended(text)).toBeInstanceOf(cel.CelError));

test.each(["cel.bind(x, 1, x)", "base64.encode(b'')", "math.abs(1)", "regex.extract('', '')", "Object{}", "[1, 'a']"])(
  "%s is refused unless asked for",
  (text) => expect(evaluate(text)).toBeInstanceOf(cel.CompileError),
);

test("a fault is given with its line and column", () => {
  expect(evaluate("true &&\n  '😀' == objct.a")).toMatchObject({ line: 2, column: 10 });
});

test("the authorizer passes on the question, and two checks are all that an expression can afford", () => {
  const asked = [];
  const authorizer = cel.authorizerOf((question) => ({ allowed: asked.push(question) > 0 }));
  const environment = new cel.Environment({ variables: { authorizer: cel.AUTHORIZER } });
  const run = (text) => environment.compile(text).evaluate(new cel.Activation({ authorizer }));
  const check = "authorizer.serviceAccount('shop', 'app').group('').resource('pods').name('a').check('get').allowed()";
  expect(run(`${check} && authorizer.path('/x').check('get').allowed()`)).toBe(true);
  expect(asked).toEqual([
    {
      verb: "get",
      serviceAccount: { namespace: "shop", name: "app" },
      resource: { group: "", resource: "pods", name: "a" },
    },
    { verb: "get", path: "/x" },
  ]);
  expect(run(`${check} && ${check} && ${check}`)).toMatchObject({ overrun: true });
});
