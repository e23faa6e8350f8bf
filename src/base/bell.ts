/** Lets a loop that polls rest until there may be news. */
export class Bell {
  #hasRung = false;
  #wake: (() => void) | undefined;

  readonly ring = (): void => {
    this.#hasRung = true;
    this.#wake?.();
  };

  /** Resolves at once if it has rung since the last rest. */
  async rest(ms: number): Promise<void> {
    if (!this.#hasRung) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((wake) => (timer = setTimeout((this.#wake = wake), Math.max(0, ms))));
      clearTimeout(timer);
    }
    this.#hasRung = false;
  }
}
