import fc from "fast-check";
import { expect, test } from "vitest";
import { podOf, underScc } from "./scc-support.ts";

const one = fc.constantFrom;
const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
const capabilities = fc.subarray(["KILL", "CAP_SYS_ADMIN", "ALL"]);
const strategy = one({ type: "RunAsAny" }, { type: "MustRunAs" });
const profile = one("runtime/default", "docker/default", "localhost/a", "odd");

const scc = some({
  runAsUser: one({ type: "MustRunAs", uid: 5000 }, { type: "MustRunAsRange" }, { type: "MustRunAsNonRoot" }),
  seLinuxContext: strategy,
  fsGroup: strategy,
  supplementalGroups: strategy,
  allowPrivilegedContainer: fc.boolean(),
  allowPrivilegeEscalation: fc.boolean(),
  defaultAllowPrivilegeEscalation: fc.boolean(),
  readOnlyRootFilesystem: fc.boolean(),
  defaultAddCapabilities: capabilities,
  requiredDropCapabilities: capabilities,
  allowedCapabilities: one(["*"], ["KILL"]),
  seccompProfiles: one(["*"], ["docker/default", "*"], ["runtime/default", "localhost/a", "odd"]),
});

const inherited = {
  runAsUser: one(0, 5000, 5001),
  runAsNonRoot: fc.boolean(),
  seccompProfile: one({ type: "RuntimeDefault" }, { type: "Localhost", localhostProfile: "a" }),
};

const containerContext = some({
  ...inherited,
  privileged: fc.boolean(),
  capabilities: some({ add: capabilities, drop: capabilities }),
});

const pod = fc
  .tuple(
    some({ securityContext: some(inherited), initContainers: fc.constant([{ name: "init" }]) }),
    some({ securityContext: containerContext }),
    some({
      "seccomp.security.alpha.kubernetes.io/pod": profile,
      "container.seccomp.security.alpha.kubernetes.io/app": profile,
    }),
  )
  .map((parts) => podOf(...parts));

test("a mutated pod passes validation, and mutating it again changes nothing", { timeout: 60_000 }, async () => {
  const verdicts = { admitted: 0, refused: 0 };
  const property = fc.asyncProperty(scc, fc.array(pod, { minLength: 20, maxLength: 20 }), async (fields, pods) => {
    const review = await underScc(fields);
    for (const original of pods) {
      const { allowed, object } = await review("mutate", original);
      verdicts[allowed ? "admitted" : "refused"]++;
      expect((await review("validate", allowed ? object : original)).allowed).toBe(allowed);
      if (allowed) expect((await review("mutate", object)).object).toEqual(object);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
  expect(Math.min(verdicts.admitted, verdicts.refused)).toBeGreaterThan(100);
});
