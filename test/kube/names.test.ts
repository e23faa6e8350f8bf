import { describe, expect, it } from "vitest";
import {
  dnsLabelFault,
  dnsSubdomainFault,
  labelKeyFault,
  labelValueFault,
  pathSegmentFault,
} from "../../src/kube/names.ts";
import { selectorFaults } from "../../src/kube/selector-faults.ts";

const a = (length) => "a".repeat(length);

describe.each([
  ["DNS labels", dnsLabelFault, ["a", "0", "a-0", a(63)], ["", "A", "-a", "a-", "a.b", "a_b", "a\n", a(64)]],
  ["DNS subdomains", dnsSubdomainFault, ["a", "a.b-c.0", a(253)], ["", ".a", "a.", "a..b", "a-.b", "A.b", a(254)]],
  [
    "label keys",
    labelKeyFault,
    ["a", "A_b.c-D", "example.com/Key", `${a(253)}/${a(63)}`],
    ["", "/a", "a/", "a/b/c", "Example.com/a", "_a", "a b", "é", a(64), `${a(254)}/a`],
  ],
  ["label values", labelValueFault, ["", "A_b.c-D", a(63)], ["a/b", "-a", "a.", " ", a(64)]],
  ["path segments", pathSegmentFault, ["", "system:admin", "...", "A b"], [".", "..", "a/b", "50%"]],
])("%s", (_, faultOf, good, bad) => {
  it.each(good)("accepts %j", (name) => expect(faultOf(name)).toBeUndefined());
  it.each(bad)("refuses %j", (name) => expect(faultOf(name)).toContain("must"));
});

describe("label selectors", () => {
  it.each([
    undefined,
    {},
    { matchLabels: { "a.io/b": "" }, matchExpressions: [{ key: "a", operator: "Exists", values: [] }] },
    { matchExpressions: [{ key: "a", operator: "NotIn", values: ["b"] }] },
  ])("accepts %j", (selector) => expect(selectorFaults(selector, "s")).toEqual([]));

  it("gives every fault with its field", () => {
    const selector = {
      matchLabels: { "bad key": "bad value" },
      matchExpressions: [
        { key: "a", operator: "In" },
        { key: "a", operator: "DoesNotExist", values: ["b"] },
        { operator: "Gt", values: ["ok", "not ok"] },
      ],
    };
    expect(selectorFaults(selector, "s").map(({ field }) => field)).toEqual([
      "s.matchLabels",
      "s.matchLabels",
      "s.matchExpressions[0].values",
      "s.matchExpressions[1].values",
      "s.matchExpressions[2].operator",
      "s.matchExpressions[2].key",
      "s.matchExpressions[2].values[1]",
    ]);
  });
});
