// The watches on triggers, each shared by all the policies that want it.
import { hash } from "node:crypto";
import type { ClusterSource } from "../../cluster/api.ts";
import type { KindPart, StoredObject } from "../../kube/objects.ts";
import { tableName } from "../../snapshot/needs.ts";
import { FollowedKind, type Following } from "../jobs/followed-kind.ts";
import { changeTimeOf } from "./marks.ts";

export interface Trigger {
  readonly resourceVersion: string;
  readonly uid: string | undefined;
  readonly created: string;
  readonly changed: string;
  /** The same after a change of status alone, for a kind that counts generations. */
  readonly stamp: string | undefined;
  /** Only for policies that need it as it was before a change or a deletion. */
  readonly object?: StoredObject;
}

type Listener = Pick<Following<Trigger>, "onChange" | "onReady">;

export interface Subscription {
  readonly followed: FollowedKind<Trigger>;
  end(): void;
}

function factsOf(object: StoredObject): Trigger {
  const { resourceVersion = "", uid, creationTimestamp, generation, labels, annotations } = object.metadata;
  const stamp = generation
    ? hash("sha1", JSON.stringify([generation, labels, annotations]), "base64")
    : resourceVersion;
  return { resourceVersion, uid, created: creationTimestamp ?? "", changed: changeTimeOf(object), stamp };
}

function wholeFactsOf(object: StoredObject): Trigger {
  const metadata = { ...object.metadata, managedFields: undefined };
  return { ...factsOf(object), object: { ...object, metadata } };
}

export class Triggers {
  readonly #watches = new Map<string, { followed: FollowedKind<Trigger>; listeners: Set<Listener> }>();

  constructor(private readonly source: ClusterSource) {}

  subscribe(kind: KindPart, isWhole: boolean, listener: Listener): Subscription {
    const id = `${tableName(kind)} ${isWhole}`;
    const watch = this.#watches.get(id) ?? this.#start(kind, isWhole);
    this.#watches.set(id, watch);
    watch.listeners.add(listener);
    const end = () => {
      watch.listeners.delete(listener);
      if (watch.listeners.size > 0) return;
      watch.followed.close();
      this.#watches.delete(id);
    };
    return { followed: watch.followed, end };
  }

  #start(kind: KindPart, isWhole: boolean) {
    const listeners = new Set<Listener>();
    const followed = new FollowedKind(this.source, kind, {
      factsOf: isWhole ? wholeFactsOf : factsOf,
      isWhole,
      onChange: (...change) => listeners.forEach((it) => it.onChange(...change)),
      onReady: () => listeners.forEach((it) => it.onReady()),
    });
    return { followed, listeners };
  }
}
