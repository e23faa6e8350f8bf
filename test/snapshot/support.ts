import pino from "pino";
import { onTestFinished } from "vitest";
import { Mirror } from "../../src/services/mirror.ts";
import { createViews } from "../../src/services/views.ts";
import { createSnapshotMemory } from "../../src/snapshot/memory.ts";
import { SnapshotReader } from "../../src/snapshot/reader.ts";

export const things = { apiVersion: "v1", kind: "Thing", resource: "things" };
export const others = { apiVersion: "v1", kind: "Other", resource: "others" };
export const thing = (name, namespace?, more = {}) => ({
  apiVersion: "v1",
  kind: "Thing",
  metadata: { name, namespace },
  ...more,
});
export const keyOf = ({ metadata }) => `${metadata.namespace}/${metadata.name}`;
export const names = (objects) => objects.map(({ metadata }) => metadata.name);
export const byTags = { ...things, indexes: { tag: (object) => object.tags } };
export const needOf = (read) => ({ ...read, fields: read.fields, indexes: Object.keys(read.indexes ?? {}) });

/** A cluster whose lists and events the test sends by hand. Unless it `isManual`, it answers each list at once. */
function handFedSource() {
  const stocks = new Map();
  const watches = new Map();
  const stock = (kind) => stocks.get(kind.resource) ?? stocks.set(kind.resource, new Map()).get(kind.resource);
  const sinkOf = (kind = things) => watches.get(kind.resource);
  const source = {
    live: true,
    isManual: false,
    lists: 0,
    stock,
    sinkOf,
    list(kind = things) {
      const list = sinkOf(kind).replace();
      list.add([...stock(kind).values()]);
      list.commit();
    },
    watch(kind, sink) {
      watches.set(kind.resource, sink);
      source.lists++;
      if (!source.isManual) source.list(kind);
    },
    get: async (kind, name, namespace) => stock(kind).get(`${namespace}/${name}`),
    put(object, kind = things) {
      stock(kind).set(keyOf(object), object);
      sinkOf(kind)?.put(object);
    },
    remove(object, kind = things) {
      stock(kind).delete(keyOf(object));
      sinkOf(kind)?.delete(object);
    },
  };
  return source;
}

/** A mirror that holds these reads, and one reader. */
export function open(reads = [things]) {
  const memory = createSnapshotMemory(32 << 20, 128 << 20);
  const [source, lines, running] = [handFedSource(), [], new AbortController()];
  const log = pino({ level: "warn" }, { write: (line) => lines.push(JSON.parse(line)) });
  const mirror = new Mirror(memory, { source, log, maxStaleSeconds: 60, signal: running.signal });
  onTestFinished(() => running.abort());
  const reader = new SnapshotReader(memory, 0);
  function hold(...held) {
    const indexes = Object.assign({}, ...held.map((read) => read.indexes));
    mirror.hold(held.map(needOf), (_, id) => indexes[id]);
  }
  hold(...reads);
  const viewOf = (read, through = reader) => createViews({ read }, through, mirror).read;
  const caughtUp = (verb) => (object, kind?) => (source[verb](object, kind), reader.catchUp());
  return {
    memory,
    source,
    lines,
    mirror,
    reader,
    hold,
    viewOf,
    view: viewOf(reads[0] ?? things),
    put: caughtUp("put"),
    remove: caughtUp("remove"),
    settled: async (...wanted) => (await mirror.settled(wanted.map(needOf)), reader.attach(wanted.map(needOf))),
  };
}
