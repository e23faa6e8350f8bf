import { describe, expect, test } from "vitest";
import { liesIn, parseAddress, parseNetwork } from "../../../src/plugins/openshift/addresses.ts";
import { createJudge } from "../../support/judge.ts";
import { grantTo } from "../../support/rbac.ts";

const judgeOf = (name, config, state = []) => createJudge({ plugins: [{ name, config }], state });
const objectOf = (apiVersion, kind, fields) => ({
  apiVersion,
  kind,
  metadata: { name: "web", namespace: "shop" },
  ...fields,
});

describe("addresses", () => {
  test.each([
    ["10.0.0.0/8", "010.000.0.1", true],
    ["8.0.0.0/8", "010.0.0.1", false],
    ["10.0.0.0/8", "::FFFF:10.0.0.01", true],
    ["10.0.0.0/8", "0:0:0:0:0:0ffff:a00:1", true],
    ["10.0.0.0/8", "::10.0.0.1", false],
    ["::ffff:10.0.0.0/104", "10.9.9.9", true],
    ["::/0", "10.0.0.1", false],
    ["0.0.0.0/0", "fd00::1", false],
    ["fd00::77/064", "fd00::ffff:1", true],
  ])("%s holds %s: %s", (network, address, expected) => {
    expect(liesIn([parseNetwork(network)], parseAddress(address))).toBe(expected);
  });

  test.each(["", "10.1", "0x0a.0.0.1", "167772161", "10.0.0.256", " 10.0.0.1", "fe80::1%eth0", "example.com"])(
    "%j is no address",
    (text) => expect(parseAddress(text)).toBeUndefined(),
  );
});

describe("ExternalIPRanger", async () => {
  const name = "network.openshift.io/ExternalIPRanger";
  const right = { apiGroups: ["network.openshift.io"], resources: ["service/externalips"], verbs: ["create"] };
  const judge = await judgeOf(
    name,
    { externalIPNetworkCIDRs: ["!203.0.113.8/29", "203.0.113.0/24"], allowIngressIP: true },
    [...grantTo("nina", right), ...grantTo("local", right, "shop")],
  );
  const service = (externalIPs, type = "ClusterIP") =>
    objectOf("v1", "Service", {
      spec: { type, externalIPs },
      status: { loadBalancer: { ingress: [{ ip: "198.51.100.1" }, { ip: "198.51.100.2" }] } },
    });

  test("each address outside the ranges is named", async () => {
    expect((await judge.validate({ object: service(["203.0.113.7", "203.0.113.16"]) })).allowed).toBe(true);
    const { message } = await judge.validate({ object: service(["203.0.113.7", "203.0.113.8", "192.0.2.1", "x"]) });
    expect(message.match(/\[\d\]/g)).toEqual(["[1]", "[2]", "[3]"]);
  });

  test("a long list of faults is cut short", async () => {
    const { message } = await judge.validate({ object: service(Array(500).fill("192.0.2.1")) });
    expect(message).toMatch(/\[19\][^[]*and 480 more/);
  });

  test("only a cluster-wide right forgives", async () => {
    const object = service(["192.0.2.1"]);
    expect((await judge.validate({ object, user: "nina" })).allowed).toBe(true);
    expect((await judge.validate({ object, user: "local" })).allowed).toBe(false);
  });

  test.each([
    ["198.51.100.1", "LoadBalancer", true],
    ["198.51.100.2", "LoadBalancer", false],
    ["198.51.100.1", "NodePort", false],
  ])("the ingress address %s of a %s is exempt: %s", async (ip, type, allowed) => {
    expect((await judge.validate({ object: service([ip], type), oldObject: service([]) })).allowed).toBe(allowed);
  });

  test("exclusions alone open no range", async () => {
    const closed = await judgeOf(name, { externalIPNetworkCIDRs: ["!10.0.0.0/8"] });
    expect((await closed.validate({ object: service(["192.0.2.1"]) })).message).toMatch(/^spec\.externalIPs: /);
    expect((await closed.validate({ object: service([]) })).allowed).toBe(true);
  });

  test("an old Service fails updates, but can finish its deletion unchanged", async () => {
    const object = service(["192.0.2.1"]);
    const deleted = { ...object, metadata: { ...object.metadata, deletionTimestamp: "2026-01-01T00:00:00Z" } };
    expect((await judge.validate({ object, oldObject: object, subResource: "status" })).allowed).toBe(false);
    expect((await judge.validate({ object: deleted, oldObject: object })).allowed).toBe(false);
    const held = { ...deleted, metadata: { ...deleted.metadata, finalizers: ["example.com/hold"] } };
    expect((await judge.validate({ object: deleted, oldObject: held })).allowed).toBe(true);
    expect((await judge.validate({ object: held, oldObject: held })).allowed).toBe(false);
    expect((await judge.validate({ object: service(["192.0.2.2"]), oldObject: held })).allowed).toBe(false);
  });
});

describe("RestrictedEndpointsAdmission", async () => {
  const judge = await judgeOf(
    "network.openshift.io/RestrictedEndpointsAdmission",
    { restrictedCIDRs: ["10.244.0.0/16"] },
    grantTo("nina", { resources: ["endpoints/restricted"], verbs: ["create"] }, "shop"),
  );
  const endpoints = (ip, port) =>
    objectOf("v1", "Endpoints", { subsets: [{ notReadyAddresses: [{ ip }], ports: [port] }] });
  const slice = (ip, port) =>
    objectOf("discovery.k8s.io/v1", "EndpointSlice", { endpoints: [{ addresses: [ip] }], ports: [port] });

  describe.each([endpoints, slice])("%o", (make) => {
    test.each([
      ["10.245.0.1", { port: 80 }, undefined],
      ["db.example.com", { port: 22623, protocol: "UDP" }, undefined],
      ["10.244.0.1", { port: 80 }, "the address 10.244.0.1 is restricted"],
      ["169.254.7.7", { port: 80 }, "the address 169.254.7.7 is restricted"],
      ["10.245.0.1", { port: 22624 }, "the TCP port 22624 is restricted"],
    ])("%s at %j", async (ip, port, fault) => {
      expect((await judge.validate({ object: make(ip, port) })).message?.split(". ")[0]).toBe(fault);
    });

    test("an update is judged only if its targets change", async () => {
      const oldObject = make("10.244.0.1", { port: 80 });
      expect((await judge.validate({ object: oldObject, oldObject })).allowed).toBe(true);
      expect((await judge.validate({ object: make("10.244.0.1", { port: 81 }), oldObject })).allowed).toBe(false);
    });

    test("each kind has a right of its own", async () => {
      const { allowed } = await judge.validate({ object: make("10.244.0.1", { port: 80 }), user: "nina" });
      expect(allowed).toBe(make === endpoints);
    });
  });
});

describe("IngressAdmission", async () => {
  const name = "route.openshift.io/IngressAdmission";
  const right = { apiGroups: ["route.openshift.io"], resources: ["routes/custom-host"] };
  const judge = await judgeOf(name, undefined, [
    ...grantTo("maker", { ...right, verbs: ["create"] }, "shop"),
    ...grantTo("changer", { ...right, verbs: ["update"], resourceNames: ["web"] }, "shop"),
  ]);
  const ingress = (...hosts) =>
    objectOf("networking.k8s.io/v1", "Ingress", { spec: { rules: hosts.map((host) => ({ host })) } });

  test("setting a host needs the right to create", async () => {
    expect((await judge.validate({ object: ingress(undefined) })).allowed).toBe(true);
    expect((await judge.validate({ object: ingress("a.test"), user: "maker" })).allowed).toBe(true);
    expect(await judge.validate({ object: ingress(undefined, "a.test"), user: "changer" })).toMatchObject({
      code: 422,
      message: expect.stringMatching(/^spec\.rules\[1\]/),
    });
  });

  test.each([
    [["b.test"], "maker", true],
    [["a.test", "c.test"], "maker", false],
    [["a.test", undefined], "maker", false],
    [["c.test"], "changer", true],
  ])("an update to %j by %s is allowed: %s", async (hosts, user, allowed) => {
    const verdict = await judge.validate({ object: ingress(...hosts), oldObject: ingress("a.test", "b.test"), user });
    expect(verdict.allowed).toBe(allowed);
  });

  test("allowHostnameChanges frees updates alone", async () => {
    const lax = await judgeOf(name, { allowHostnameChanges: true });
    expect((await lax.validate({ object: ingress("c.test"), oldObject: ingress() })).allowed).toBe(true);
    expect((await lax.validate({ object: ingress("c.test") })).allowed).toBe(false);
  });
});
