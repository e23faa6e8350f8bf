// A user's hook may start work and not await it. Its verdict waits for what Sluice can see of that.
import { setImmediate as nextTurn } from "node:timers/promises";
import { promiseHooks } from "node:v8";
import { setOwn } from "../kube/json.ts";
import type { Context } from "../sdk/context.ts";
import type { LiveView, View, Writer } from "../sdk/reads.ts";
import type { PluginScope } from "./scope.ts";

let promisesMade = 0;
let isCounting = false;

/** Grows with each promise of this thread. */
export function promiseCount(): number {
  if (!isCounting) promiseHooks.onInit(() => promisesMade++);
  isCounting = true;
  return promisesMade;
}

function mapValues<T>(record: Readonly<Record<string, T>>, map: (value: T) => T): Record<string, T> {
  const mapped: Record<string, T> = {};
  for (const key in record) setOwn(mapped, key, map(record[key] as T));
  return mapped;
}

/** The calls that one hook has made to Sluice, and that are still open. */
export class LooseEnds {
  #open: Set<Promise<unknown>> | undefined;

  /** The caller gets a promise of its own, so that a rejection which it leaves unhandled is still seen as that. */
  track<T>(call: Promise<T>): Promise<T> {
    const open = (this.#open ??= new Set()).add(call);
    return call.finally(() => open.delete(call));
  }

  /** Resolves once no call is open, and what each of them led to has run. */
  async settled(): Promise<void> {
    for (await nextTurn(); this.#open?.size; await nextTurn()) await Promise.allSettled(this.#open);
  }

  /** Written out, as spreading each view for each review would cost more than a simple hook does. */
  cluster(cluster: Context["cluster"]): Context["cluster"] {
    return mapValues<View>(cluster, (view) => ({
      get: (name, namespace) => view.get(name, namespace),
      list: (namespace) => view.list(namespace),
      byIndex: (index, key) => view.byIndex(index, key),
      fetch: (name, namespace) => this.track(view.fetch(name, namespace)),
      fetchList: (options) => this.track(view.fetchList(options)),
      getOrFetch: (name, namespace) => this.track(view.getOrFetch(name, namespace)),
      of: (kind) => this.#live(view.of(kind)),
    }));
  }

  writers(writers: Context["write"]): Context["write"] {
    return mapValues<Writer>(writers, (writer) => ({
      create: (object) => this.track(writer.create(object)),
      update: (object) => this.track(writer.update(object)),
      patch: (changes) => this.track(writer.patch(changes)),
      apply: (object, options) => this.track(writer.apply(object, options)),
      delete: (name, namespace) => this.track(writer.delete(name, namespace)),
    }));
  }

  access(access: ReturnType<PluginScope["access"]>): typeof access {
    return { can: (action) => this.track(access.can(action)), known: (action) => access.known(action) };
  }

  #live(view: LiveView): LiveView {
    return {
      fetch: (name, namespace) => this.track(view.fetch(name, namespace)),
      fetchList: (options) => this.track(view.fetchList(options)),
    };
  }
}
