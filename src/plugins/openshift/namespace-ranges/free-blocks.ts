// Which blocks of the pool no namespace uses.
import { MCS, parseBlock, SUPPLEMENTAL_GROUPS, UID_RANGE } from "../scc/allocation.ts";
import type { Block, Pool } from "./pool.ts";

export type Annotations = Readonly<Record<string, string>>;

export function annotationsOf({ first, size, level }: Block): Annotations {
  return { [UID_RANGE]: `${first}/${size}`, [SUPPLEMENTAL_GROUPS]: `${first}/${size}`, [MCS]: level };
}

/** The order of a level's categories means nothing. */
const levelKey = (level: string) => level.split(/[:,]/).sort().join();

/** In order, from the id `from`: each block that shares no user id, group id or level with these annotations. */
export function* freeBlocks(pool: Pool, from: number, inUse: readonly Annotations[]): Generator<Block> {
  const levels = new Set(inUse.map((annotations) => levelKey(annotations[MCS] ?? "")));
  const ranges = inUse
    .flatMap((annotations) => [annotations[UID_RANGE] ?? "", ...(annotations[SUPPLEMENTAL_GROUPS]?.split(",") ?? [])])
    .flatMap((text) => parseBlock(text) ?? [])
    .map(({ min, max }) => ({ min: Number(min), max: Number(max) }))
    .sort((left, right) => left.min - right.min);

  for (let index = pool.indexFrom(from), passed = 0; index < pool.blocks;) {
    const block = pool.blockAt(index++);
    while ((ranges[passed]?.max ?? Infinity) < block.first) passed++;
    const nearest = ranges[passed];
    if (nearest && nearest.min < block.first + block.size) index = pool.indexFrom(nearest.max + 1);
    else if (!levels.has(levelKey(block.level))) yield block;
  }
}
