import fc from "fast-check";
import { expect, test } from "vitest";
import { RuleCover } from "../../../../src/plugins/rancher/rbac/rule-cover.ts";

const gapOf = (held, wanted) => new RuleCover(held).firstGap(wanted);
const range = (prefix, length) => Array.from({ length }, (_, at) => `${prefix}${at}`);

/** The oracle spells out every single permission, and tries each held rule on it. */
function permissionsOf({ verbs = [], apiGroups = [], resources = [], resourceNames = [], nonResourceURLs = [] }) {
  const names = resourceNames.length > 0 ? resourceNames : [null];
  return verbs.flatMap((verb) => [
    ...apiGroups.flatMap((group) =>
      resources.flatMap((resource) => names.map((name) => ({ verb, group, resource, name }))),
    ),
    ...nonResourceURLs.map((url) => ({ verb, url, name: null })),
  ]);
}

function allows({ verbs = [], apiGroups = [], resources = [], resourceNames = [], nonResourceURLs = [] }, wanted) {
  const listed = (list, ...values) => list.some((it) => it === "*" || values.includes(it));
  if (!listed(verbs, wanted.verb) || (resourceNames.length > 0 && !resourceNames.includes(wanted.name))) return false;
  if (wanted.url) {
    return nonResourceURLs.some(
      (url) => url === wanted.url || (url.endsWith("*") && wanted.url.startsWith(url.replace(/\*+$/, ""))),
    );
  }
  return (
    listed(apiGroups, wanted.group) && listed(resources, wanted.resource, wanted.resource.replace(/^[^/]*\//, "*/"))
  );
}

const someOf = (values, minLength) => fc.shuffledSubarray(values, { minLength, maxLength: Math.min(3, values.length) });
const rule = (minLength) =>
  fc.record({
    verbs: someOf(["get", "list", "*"], minLength),
    apiGroups: someOf(["", "apps", "*"], minLength),
    resources: someOf(["pods", "pods/log", "jobs/log", "*/log", "pods/*", "*"], minLength),
    resourceNames: fc.oneof(fc.constant([]), someOf(["a", "b", "*", ""], 0)),
    nonResourceURLs: fc.oneof(fc.constant([]), someOf(["/api", "/api/v1", "/api/*", "/api**", "*"], 0)),
  });

test("it agrees with a brute-force oracle, and a gap is a wanted permission that is not held", () => {
  const outcomes = { covered: 0, jointly: 0, lacking: 0 };
  const property = fc.property(
    fc.array(rule(1), { maxLength: 8 }),
    fc.array(rule(0), { minLength: 1, maxLength: 2 }),
    (held, wanted) => {
      const all = wanted.flatMap(permissionsOf);
      const missing = all.filter((permission) => !held.some((it) => allows(it, permission)));
      const gap = gapOf(held, wanted);
      expect(gap === undefined).toBe(missing.length === 0);
      if (gap) expect(missing).toContainEqual(permissionsOf(gap.rule)[0]);
      const byOneRule = held.some((it) => all.every((permission) => allows(it, permission)));
      if (all.length > 0) outcomes[gap ? "lacking" : byOneRule ? "covered" : "jointly"]++;
    },
  );
  fc.assert(property, { seed: 4, numRuns: 5000 });
  for (const count of Object.values(outcomes)) expect(count).toBeGreaterThan(100);
});

const pods = { apiGroups: [""], resources: ["pods"], verbs: ["get"] };

test.each([
  ["only * covers *", { ...pods, verbs: ["get", "list"] }, { ...pods, verbs: ["*"] }, false],
  ["names do not cover a nameless rule", { ...pods, resourceNames: ["a"] }, pods, false],
  ["the name * is literal", { ...pods, resourceNames: ["*"] }, { ...pods, resourceNames: ["a"] }, false],
  ["*/log covers a subresource", { ...pods, resources: ["*/log"] }, { ...pods, resources: ["pods/log"] }, true],
  ["pods/* is no wildcard", { ...pods, resources: ["pods/*"] }, { ...pods, resources: ["pods/log"] }, false],
  [
    "a URL is a prefix",
    { verbs: ["get"], nonResourceURLs: ["/a/*"] },
    { verbs: ["get"], nonResourceURLs: ["/a/b"] },
    true,
  ],
])("%s", (_, held, wanted, covered) => expect(gapOf([held], [wanted]) === undefined).toBe(covered));

test("a rule of 10^16 permissions is decided, also where only several rules cover it", () => {
  const huge = {
    verbs: range("v", 1e4),
    apiGroups: range("g", 1e4),
    resources: range("r", 1e4),
    resourceNames: range("n", 1e4),
  };
  const halves = [huge.resourceNames.slice(0, 5000), huge.resourceNames.slice(5000)].map((resourceNames) => ({
    ...huge,
    resourceNames,
  }));
  expect(gapOf(halves, [huge])).toBeUndefined();
  expect(gapOf(halves, [{ ...huge, verbs: [...huge.verbs, "last"] }])).toEqual({
    rule: { verbs: ["last"], apiGroups: ["g0"], resources: ["r0"], resourceNames: ["n0"] },
  });
});

test("rules crafted to force the whole product are undecided, never covered", () => {
  const wanted = {
    verbs: range("v", 150),
    apiGroups: range("g", 150),
    resources: range("r", 150),
    resourceNames: range("n", 150),
  };
  const held = Object.entries(wanted).flatMap(([field, values]) =>
    values.map((value) => ({ ...wanted, resourceNames: ["n0"], [field]: [value] })),
  );
  expect(gapOf(held, [wanted])).toEqual({ rule: wanted, undecided: true });
});
