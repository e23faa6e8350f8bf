// The blocks of ids that namespaces get, and the SELinux level that goes with each.
import * as z from "zod";
import { parsedBy } from "../plugin-config.ts";

/** Kubernetes refuses a pod with a larger id. */
const MAX_ID = 2 ** 31 - 1;
const MAX_CATEGORIES = 1024;
const MAX_PER_LEVEL = 5;

function binomial(n: number, k: number): number {
  let result = 1;
  for (let i = 0; i < k; i++) result = (result * (n - i)) / (i + 1);
  return result;
}

function parseIds(text: string) {
  const [first = 0, last = 0, size = 0] = /^(\d+)-(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (size === 0) return "expected FIRST-LAST/BLOCK_SIZE, such as 1000000000-1999999999/10000";
  if (first === 0 || last > MAX_ID) return `the ids must lie between 1 and ${MAX_ID}`;
  const blocks = Math.floor((last - first + 1) / size);
  return blocks > 0 ? { first, size, blocks } : "the range must hold at least one block";
}

function parseLevels(text: string) {
  const [, sensitivity, count, total = MAX_CATEGORIES] = /^(s\d+):?\/(\d+)(?:,(\d+))?$/.exec(text) ?? [];
  if (!sensitivity) return "expected SENSITIVITY:/CATEGORIES_PER_LEVEL[,CATEGORIES], such as s0:/2";
  const [perLevel, categories] = [Number(count), Number(total)];
  if (perLevel < 1 || perLevel > MAX_PER_LEVEL) return `a level must have 1 to ${MAX_PER_LEVEL} categories`;
  if (categories < perLevel || categories > MAX_CATEGORIES) {
    return `there must be ${perLevel} to ${MAX_CATEGORIES} categories`;
  }
  return { sensitivity, perLevel, levels: binomial(categories, perLevel) };
}

/** The keys and defaults of OpenShift's `securityAllocator`. */
export const poolSchema = z.strictObject({
  uidAllocatorRange: parsedBy(parseIds).prefault("1000000000-1999999999/10000"),
  mcsAllocatorRange: parsedBy(parseLevels).prefault("s0:/2"),
  mcsLabelsPerProject: z.int().positive().default(5),
});

export interface Block {
  readonly first: number;
  readonly size: number;
  readonly level: string;
}

export class Pool {
  /** It ends where either the ids or the levels do. */
  readonly blocks: number;
  readonly #config: z.infer<typeof poolSchema>;

  constructor(config: z.infer<typeof poolSchema>) {
    this.#config = config;
    const levels = Math.ceil(config.mcsAllocatorRange.levels / config.mcsLabelsPerProject);
    this.blocks = Math.min(config.uidAllocatorRange.blocks, levels);
  }

  blockAt(index: number): Block {
    const { first, size } = this.#config.uidAllocatorRange;
    return { first: first + index * size, size, level: this.#levelAt(index * this.#config.mcsLabelsPerProject) };
  }

  /** The index of the first block that starts at this id or later. */
  indexFrom(id: number): number {
    const { first, size } = this.#config.uidAllocatorRange;
    return Math.max(0, Math.ceil((id - first) / size));
  }

  /** Sets of categories are counted in the combinatorial number system: c1,c0, then c2,c0, c2,c1, c3,c0… */
  #levelAt(rank: number): string {
    const { sensitivity, perLevel } = this.#config.mcsAllocatorRange;
    const categories: string[] = [];
    for (let place = perLevel, rest = rank; place > 0; place--) {
      let category = place - 1;
      while (binomial(category + 1, place) <= rest) category++;
      rest -= binomial(category, place);
      categories.push(`c${category}`);
    }
    return `${sensitivity}:${categories.join(",")}`;
  }
}
