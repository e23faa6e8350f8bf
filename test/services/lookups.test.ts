import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startGateway } from "../support/gateway.ts";
import { pod } from "../support/plugins.ts";

const asked = [];
const service = createServer((request, reply) => {
  asked.push(request.url);
  const fails = request.url === "/flaky" && asked.filter((it) => it === "/flaky").length === 1;
  setTimeout(() => reply.writeHead(fails ? 500 : 200).end(fails ? "" : '{"ok":true}'), 100);
});
let gateway;

beforeAll(async () => {
  await once(service.listen(0, "127.0.0.1"), "listening");
  const lookup = `import { threadId } from "node:worker_threads";
  export default {
    rules: [{ apiGroups: [""], apiVersions: ["v1"], resources: ["pods"], operations: ["CREATE"] }],
    async validate({ name }, { cached, signal, warn }) {
      for (const until = Date.now() + 3; Date.now() < until; );
      const load = async () => (await fetch("http://127.0.0.1:${service.address().port}/" + name, { signal })).json();
      const found = await cached(name, name === "brief" ? 0.2 : 600, load);
      warn(JSON.stringify([threadId, found, Object.isFrozen(found)]));
    },
  };`;
  gateway = await startGateway({ plugins: { lookup }, workers: 2 });
});

afterAll(async () => {
  await gateway?.stop();
  service.close();
});

const review = (name) => gateway.review("/validate", { object: pod(name) });
const timesAsked = (name) => asked.filter((it) => it === `/${name}`).length;

test("all workers share one load", async () => {
  const threads = new Set();
  while (threads.size < 2) {
    for (const { warnings } of await Promise.all(Array.from({ length: 30 }, () => review("web")))) {
      const [thread, ...found] = JSON.parse(/\[\d.*\]/.exec(warnings[0])[0]);
      expect(found).toEqual([{ ok: true }, true]);
      threads.add(thread);
    }
  }
  expect(timesAsked("web")).toBe(1);
});

test("a value is loaded again after its time", async () => {
  await expect.poll(async () => (await review("brief"), timesAsked("brief"))).toBeGreaterThan(1);
});

test("a failure refuses, and is not kept", async () => {
  expect(await review("flaky")).toMatchObject({ allowed: false, code: 500 });
  expect(await review("flaky")).toMatchObject({ allowed: true });
});
