const PAGE_BYTES = 4096;

const pagesFor = (bytes: number) => Math.max(1, Math.ceil(bytes / PAGE_BYTES));

/** Hands out room for bodies. First fit keeps reusing the same few pages, so the rest never becomes resident. */
export class Arena {
  readonly #used: Uint8Array;
  #usedPages = 0;

  constructor(bytes: number) {
    this.#used = new Uint8Array(Math.floor(bytes / PAGE_BYTES));
  }

  get usedBytes(): number {
    return this.#usedPages * PAGE_BYTES;
  }

  /** The offset, or `undefined` if there is no room. */
  allocate(bytes: number): number | undefined {
    const used = this.#used;
    const pages = pagesFor(bytes);
    let run = 0;
    for (let page = 0; page < used.length; page++) {
      run = used[page] ? 0 : run + 1;
      if (run < pages) continue;
      const first = page + 1 - pages;
      this.#mark(first, pages, 1);
      return first * PAGE_BYTES;
    }
    return undefined;
  }

  release(offset: number, bytes: number): void {
    this.#mark(offset / PAGE_BYTES, pagesFor(bytes), 0);
  }

  #mark(first: number, pages: number, used: 0 | 1): void {
    for (let page = first; page < first + pages; page++) this.#used[page] = used;
    this.#usedPages += used ? pages : -pages;
  }
}
