import type { KindRef, StoredObject } from "../kube/objects.ts";
import type { Plugin } from "../sdk/plugin.ts";

/** The documents that make one policy of the plan. The first is the one that it is named for. */
export interface Gathered {
  readonly name: string;
  readonly documents: readonly StoredObject[];
}

export interface Gathering {
  /** In the order in which they run. */
  readonly policies: readonly Gathered[];
  /** `why` follows the document's kind and name. */
  readonly unused: readonly { readonly document: StoredObject; readonly why: string }[];
}

/** All of the config that policies depend on. */
export interface PolicySettings {
  /** Where a PolicyException must be to count. */
  readonly exceptionNamespaces: readonly string[];
  /** What `http` and `image.GetMetadata` may call, each as `host` or `host:port`. */
  readonly httpHosts: readonly string[];
}

export const DEFAULT_SETTINGS: PolicySettings = { exceptionNamespaces: ["sluice"], httpHosts: [] };

/** Kinds of one API group that make policies together. */
export interface Family {
  /** Its policies are named `prefix/…`. */
  readonly prefix: string;
  readonly group: string;
  /** The preferred one comes first. */
  readonly versions: readonly string[];
  readonly kinds: readonly Omit<KindRef, "apiVersion">[];
  /** The keys of the labels and annotations that count as part of a document. */
  readonly marks?: RegExp;
  /** The documents are not checked yet. It must be quick, and compile nothing. `definitions` are CRDs, cut down to their names. */
  gather(
    documents: readonly StoredObject[],
    definitions: readonly StoredObject[],
    around: { /** Those of every family. */ readonly all: readonly StoredObject[]; readonly settings: PolicySettings },
  ): Gathering;
  /** A dynamic import. The function throws a `PolicyFault` for documents that cannot run. */
  load(): Promise<{ default: (documents: readonly StoredObject[], settings: PolicySettings) => Plugin }>;
}
