import type { Store } from "./store.ts";

/**
 * Who pays when the snapshot is over its limit. Of the kinds whose growth could have caused it, one that no read rests on
 * yet goes first, and then the one that grew most. If none could have, the limit was lowered, and the largest goes.
 */
export function outgrowerAmong<T extends { store: Store }>(feeds: readonly T[], excessBytes: number): T | undefined {
  const sizes = feeds.map((feed) => {
    const { bytes, listedBytes } = feed.store;
    return { feed, bytes, growth: bytes - (listedBytes ?? 0), isNew: Number(listedBytes === undefined) };
  });
  const holding = sizes.filter(({ feed }) => feed.store.table.size > 0);
  const grown = holding.filter(({ growth }) => growth >= excessBytes);
  const [first] =
    grown.length > 0
      ? grown.sort((left, right) => right.isNew - left.isNew || right.growth - left.growth)
      : holding.sort((left, right) => right.bytes - left.bytes);
  return first?.feed;
}
