import { expect, test, vi } from "vitest";
import { Activation, Budget, DYN, Environment, fn, INT, pathsRead, Pending } from "../../src/cel/index.ts";

function setUp(options = {}) {
  const work = vi.fn((value) => value);
  const libraries = [{ overloads: [fn("work", [DYN], INT, work, options)] }];
  const base = new Environment({ variables: { object: DYN, params: DYN }, libraries });
  const over = (variable, text) => base.withLazy("v", base.compile(variable)).compile(text);
  return { work, base, over };
}

test("policies with an equal variable compute it once for a request, and each pays for it once", () => {
  const { work, over } = setUp({ cost: () => 100 });
  const request = new Activation({ object: 1 });
  const spent = ["variables.v + variables.v", "variables.v * variables.v"].map((text, at) => {
    const budget = new Budget(1000);
    over("work(object)", text).evaluate(request.with({ params: at }), budget);
    return 1000 - budget.left;
  });
  expect(work).toHaveBeenCalledOnce();
  expect(spent).toEqual([106, 106]);
});

test("a result is not shared across the parameters that it reads, or between variables of one name", () => {
  const { over } = setUp();
  const request = new Activation({ object: 1 });
  const run = (variable, params) => over(variable, "variables.v").evaluateShared(request.with({ params }));
  expect([run("params", 2), run("params", 3), run("object", 4)]).toEqual([2, 3, 1]);
});

test("requests that take turns each keep their own result", () => {
  const { work, base } = setUp();
  const program = base.compile("work(object)");
  const requests = [0, 1, 2].map((object) => new Activation({ object }));
  const turns = [1, 0, 2, 0, 1, 2];
  expect(turns.map((at) => program.evaluateShared(requests[at]))).toEqual(turns);
  expect(work).toHaveBeenCalledTimes(3);
});

test("a call with an effect is never shared", () => {
  const { work, base } = setUp({ volatile: true });
  const request = new Activation({ object: 1 });
  for (let turn = 0; turn < 2; turn++) base.compile("work(object)").evaluateShared(request);
  expect(work).toHaveBeenCalledTimes(2);
});

test("a variable that is not read is not computed", () => {
  const { work, over } = setUp();
  expect(over("work(1)", "true || variables.v == 1").evaluate(new Activation({}))).toBe(true);
  expect(work).not.toHaveBeenCalled();
});

test("nothing absorbs a wait for the host, and nothing is kept of it", () => {
  const { work, over } = setUp();
  const program = over("work(1)", "variables.v == 1 || true");
  const request = new Activation({});
  work.mockImplementationOnce(() => {
    throw new Pending(Promise.resolve());
  });
  expect(() => program.evaluateShared(request)).toThrow(expect.any(Pending));
  expect(program.evaluateShared(request)).toBe(true);
});

test("the paths that a program reads include those of its variables", () => {
  const program = setUp().over("object.spec['a']", "has(object.metadata.labels) && object.data[variables.v] == 1");
  expect(pathsRead(program, "object")).toEqual([["metadata", "labels"], ["data"], ["spec", "a"]]);
});

test("an opening that settles an expression is computed once, and costs each what the whole would", () => {
  const { work, base } = setUp({ cost: () => 100 });
  const spent = (run) => {
    const budget = new Budget(1000);
    return [run(budget), 1000 - budget.left];
  };
  const programs = ["work(object) == 1 || params.a", "work(object) == 1 // why\n|| params.b || params.c"].map((text) =>
    base.compile(text),
  );
  const whole = spent((budget) => programs[0].evaluate(new Activation({ object: 1 }), budget));
  work.mockClear();
  for (const [object, expected] of [
    [1, whole],
    [2, [false, 0]],
  ]) {
    const request = new Activation({ object });
    for (const program of [...programs, ...programs])
      expect(spent((budget) => base.openingOf(program).settles(request, budget))).toEqual(expected);
  }
  expect(work).toHaveBeenCalledTimes(4);
  expect(base.openingOf(programs[0]).settles(new Activation({ object: 1 }), new Budget(50))).toBe(false);
});

test.each(["(object || params)", "object && params", "object ? params : object || params", "variables.v || params"])(
  "%s has no opening",
  (text) => {
    const { base } = setUp();
    const environment = base.withLazy("v", base.compile("object"));
    expect(environment.openingOf(environment.compile(text))).toBeUndefined();
  },
);
