import { expect, test } from "vitest";
import { ldapFilterFault } from "../../src/plugins/ldap-filter.ts";

test.each([
  "(uid=kim)",
  "(&)",
  "(|(a=1)(&(b=*)(!(c<=2))))",
  "(((a=1)))",
  "(!a=1)",
  "(a=\\2A)",
  "(a:dn:=b)",
  "(a\\:b\\)",
])("%s is a filter", (filter) => expect(ldapFilterFault(filter)).toBeUndefined());

test.each([
  ["", "begin with"],
  ["uid=kim", "begin with"],
  ["(", "closing"],
  ["(uid)", "without ="],
  ["(!)", "without ="],
  ["(&(a=1) (b=2))", "closing"],
  ["(!(a=1)(b=2))", "closing"],
  ["(a=1)(b=2)", "after its end"],
  ["(a=\\2)", "hex"],
  ["(a:r:=\\zz)", "hex"],
  ["(a=\uFFFD)", "Unicode"],
])("%j is none", (filter, fault) => expect(ldapFilterFault(filter)).toContain(fault));

test("nesting is bounded", () => {
  const nested = (depth) => `${"(&".repeat(depth)}(a=1)${")".repeat(depth)}`;
  expect(ldapFilterFault(nested(1000))).toBeUndefined();
  expect(ldapFilterFault(nested(500_000))).toContain("nested");
});
