import type { ClusterSource, WatchSink } from "../../cluster/api.ts";
import { isSecret, type SecretValues } from "../../recording/redact/secret-values.ts";

/** The cluster as plugins get it: each Secret that they are handed is noted. */
export function notingSecrets(source: ClusterSource, values: SecretValues): ClusterSource {
  const noted = <T>(object: T): T => {
    if (isSecret(object)) values.noteForeign(object);
    return object;
  };
  const notingSink = (sink: WatchSink): WatchSink => ({
    replace() {
      const list = sink.replace();
      return { add: (page) => list.add(page.map(noted)), commit: () => list.commit() };
    },
    put: (object) => sink.put(noted(object)),
    delete: (object) => sink.delete(object),
    fresh: () => sink.fresh(),
    trouble: (...trouble) => sink.trouble(...trouble),
  });
  return {
    ...source,
    watch: (kind, sink, options) =>
      source.watch(kind, isSecret(kind) && !options.metadataOnly ? notingSink(sink) : sink, options),
    get: (...which) => source.get(...which).then(noted),
    async *pages(...which) {
      for await (const page of source.pages(...which)) yield page.map(noted);
    },
    write: (kind, change) => source.write(kind, change),
  };
}
