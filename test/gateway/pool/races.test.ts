// One thread plays the front and three workers. At any atomic operation of one, seeded moves of the others may come first.
import fc from "fast-check";
import { afterEach, expect, test } from "vitest";
import { Ledger } from "../../../src/gateway/pool/ledger.ts";
import { QueueConsumer } from "../../../src/gateway/pool/queue-consumer.ts";

const OPERATIONS = ["load", "store", "compareExchange", "and"];
const real = Object.fromEntries(OPERATIONS.map((name) => [name, Atomics[name]]));
afterEach(() => void Object.assign(Atomics, real));

const FRONT = 0;
const LANE_OF_WORKER = [undefined, 0, 0, 2];

function play(choices) {
  let next = 0;
  const pick = (list) => list[(choices[next++] ?? 0) % list.length];
  const ledger = new Ledger(16 * 4096, () => undefined);
  ledger.maxRequests = 3;
  const workers = LANE_OF_WORKER.map((lane, id) => id && new QueueConsumer(ledger.memory, id, lane));
  const requests = new Map();
  const claims = [[], [], [], []];
  const runs = new Set();

  function submit() {
    const body = `request ${requests.size} `.repeat(1 + (requests.size % 3));
    const request = { answers: 0, writes: 0 };
    const caller = { deadlineMs: 0, isGone: false, respond: () => request.answers++, abandon() {} };
    const route = requests.size;
    requests.set(route, Object.assign(request, { body }));
    if ("status" in ledger.add(caller, route, [Buffer.from(body)], body.length, pick([0, 0, 2]))) request.answers++;
  }
  const onSome = (act) => () => ledger.size > 0 && act(pick(ledger.all()));
  const publish = () => [0, 2].forEach((lane) => ledger.queue.ring(lane).publish(0));
  const answer = (entry) => ledger.answer(entry, { outcome: "allowed", status: 200, body: "" });
  const frontMoves = [
    submit,
    submit,
    publish,
    publish,
    onSome(answer),
    onSome((entry) => ledger.requeue(entry, pick([0, 2]))),
    () => ledger.oldestQueued(pick([0, 2])),
  ];

  function claim(id) {
    const won = workers[id].claim();
    if (!won) return false;
    expect(won.body).toBe(requests.get(won.route).body);
    expect(runs.has(`${won.slot} ${won.generation}`), "one run is claimed once").toBe(false);
    expect(requests.get(won.route).writes, "what has written never runs again").toBe(0);
    expect(ledger.find(won.slot, won.generation)?.lane ?? LANE_OF_WORKER[id]).toBe(LANE_OF_WORKER[id]);
    runs.add(`${won.slot} ${won.generation}`);
    claims[id].push(won);
    return true;
  }
  function write(id) {
    const held = claims[id].length > 0 && pick(claims[id]);
    const wasAnswered = held && requests.get(held.route).answers > 0;
    if (!held || !workers[id].markWritten(held)) return;
    expect(wasAnswered, "what is answered writes no more").toBe(false);
    requests.get(held.route).writes++;
  }

  const busy = new Set();
  function move() {
    const idle = [FRONT, FRONT, 1, 2, 3].filter((actor) => !busy.has(actor));
    if (idle.length === 0) return;
    const actor = pick(idle);
    busy.add(actor);
    if (actor === FRONT) pick(frontMoves)();
    else pick([claim, claim, write])(actor);
    busy.delete(actor);
  }
  for (const name of OPERATIONS) {
    Atomics[name] = (...args) => {
      while (next < choices.length && pick([true, false, false])) move();
      return real[name](...args);
    };
  }
  while (next < choices.length) move();

  // Nothing is lost: what still waits can be claimed, and then every request has a worker that holds it.
  publish();
  for (const id of [1, 2, 3]) while (claim(id));
  for (const entry of ledger.all()) {
    expect(runs).toContain(`${entry.slot} ${entry.generation}`);
    answer(entry);
  }
  expect([...requests.values()].filter(({ answers }) => answers !== 1)).toEqual([]);
  expect(ledger.bytes).toBe(0);
  return runs.size;
}

test("however the front and the workers interleave, a request is run by one at a time and answered once", () => {
  let runs = 0;
  const choices = fc.array(fc.noBias(fc.nat(209)), { minLength: 600, maxLength: 600 });
  fc.assert(
    fc.property(choices, (it) => void (runs += play(it))),
    { seed: 10, numRuns: 300, endOnFailure: true },
  );
  expect(runs).toBeGreaterThan(500);
});
