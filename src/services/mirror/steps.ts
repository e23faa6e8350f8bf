/** A step that returns a promise holds up those after it. */
export type Step = () => Promise<void> | undefined | void;

/** Runs steps in order, and at once where none is waiting: offline, a change must show before its call returns. */
export class Steps {
  readonly #waiting: Step[] = [];
  #running: Promise<void> | undefined;
  #isBusy = false;

  constructor(private readonly onFailure: (error: unknown) => void) {}

  get length(): number {
    return this.#waiting.length;
  }

  /** The last step, if it has not begun. */
  get last(): Step | undefined {
    return this.#waiting.at(-1);
  }

  add(step: Step): void {
    this.#waiting.push(step);
    if (!this.#isBusy) this.#run();
  }

  /** Resolves once no more than so many wait. */
  async downTo(length: number): Promise<void> {
    while (this.#waiting.length > length && this.#running) await this.#running;
  }

  #run(): void {
    this.#isBusy = true;
    this.#running = undefined;
    for (let step; (step = this.#waiting.shift());) {
      try {
        this.#running = step()
          ?.catch(this.onFailure)
          .then(() => this.#run());
        if (this.#running) return;
      } catch (error) {
        this.onFailure(error);
      }
    }
    this.#isBusy = false;
  }
}
