import { test } from "vitest";
import { expectVerdict, judgeOf, managed, setting } from "./cluster-support.ts";

const SESSION = "auth-user-session-ttl-minutes";
const PRIORITY = "cluster-agent-default-priority-class";
const BUDGET = "cluster-agent-default-pod-disruption-budget";

const checked = (name, status) =>
  managed("Cluster")(name, { status: { conditions: [{ type: "AgentTlsStrictCheck", status }] } });
const ready = [checked("local", "False"), checked("c-good", "True")];
const judge = await judgeOf("settings", [
  ...ready,
  checked("c-bad", "Unknown"),
  setting(SESSION, "", { default: "120" }),
  setting("disable-inactive-user-after", "3h"),
  setting("delete-inactive-user-after", "soon"),
]);
const unbounded = await judgeOf("settings", ready);

const VALUES = {
  "disable-inactive-user-after": { good: ["", "0", "2h"], bad: ["119m", "-1h", "3d"] },
  "delete-inactive-user-after": { good: ["0s", "336h"], bad: ["335h59m", "-400h", "x"] },
  [SESSION]: { good: ["0", "+0180"], bad: ["181", "-1", "1.5", "307445735"] },
  "auth-user-session-idle-ttl-minutes": { good: ["1", "120"], bad: ["0", "121", "1h"] },
  "user-last-login-default": {
    good: ["2024-02-29T1:00:00,5+24:60", "0000-01-01T00:00:00Z"],
    bad: ["2023-02-29T01:00:00Z", "2024-01-01t01:00:00Z", "2024-01-01T01:00:60Z", "2024-01-01T24:00:00Z", "2024-01-01"],
  },
  "user-retention-cron": {
    good: ["@midnight", "@every -1s", "0,,5 */2 ? JAN-mar sun-6", " *-9 1/30 31 12 0 "],
    bad: [
      "@reboot",
      "@every day",
      "* * * *",
      "* * * * 7",
      "5-1 * * * *",
      "*/0 * * * *",
      "1-2-3 * * * *",
      "* * 0 * *",
      "1/2/3 * * * *",
    ],
  },
  [PRIORITY]: {
    good: [
      "null",
      '{ "value" : 5 ,\n "preemptionPolicy" : null }',
      '{"VALUE":2000000000,"value":5,"x":{"value":"a"}}',
      '{"preemptionPolicy":"x","preemptionPolicy":null}',
    ],
    bad: [
      "[]",
      "{",
      '{"value":1.0}',
      '{"Value":1e3}',
      '{"value":"1","value":1}',
      '{"value":-1000000001,"value":null}',
      '{"preemptionPolicy":{}}',
      '{"preemptionPolicy":"x"}',
    ],
  },
  [BUDGET]: {
    good: ['{"minAvailable":"0","maxUnavailable":"0"}', '{"MINAVAILABLE":"50%","maxUnavailable":"0"}'],
    bad: [
      "null",
      '{"minAvailable":"1"}',
      '{"minAvailable":1,"maxUnavailable":"0"}',
      '{"minAvailable":"1","maxUnavailable":"1"}',
    ],
  },
};

const update = (name, value) => ({ oldObject: setting(name, "before"), object: setting(name, value) });

for (const [name, { good, bad }] of Object.entries(VALUES)) {
  test.each(good)(`${name} takes %j`, (value) => expectVerdict(judge.validate(update(name, value))));
  test.each(bad)(`${name} refuses %j`, (value) => expectVerdict(judge.validate(update(name, value)), "value: "));
}

test("a missing Setting sets no bound", async () => {
  await expectVerdict(unbounded.validate(update("disable-inactive-user-after", "1s")));
  await expectVerdict(unbounded.validate(update(SESSION, "153722867")));
});

test("the agent's defaults are checked on update only", async () => {
  await expectVerdict(judge.validate({ object: setting(PRIORITY, "{") }));
  await expectVerdict(judge.validate({ object: setting(SESSION, "{") }), "minutes");
});

test("strict TLS needs every downstream cluster to be ready for it, or force", async () => {
  const toStrict = (annotations = {}) => ({
    oldObject: setting("agent-tls-mode", "system-store"),
    object: setting("agent-tls-mode", "", { default: "strict", metadata: { annotations } }),
  });
  await expectVerdict(judge.validate(toStrict()), "on c-bad");
  await expectVerdict(judge.validate(toStrict({ "cattle.io/force": "true" })));
  await expectVerdict(unbounded.validate(toStrict()));
});
