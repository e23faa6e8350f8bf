/**
 * What an SCC objects to. Write `faults.add()?.push(text)`: unless the faults are being explained, `add` gives nothing
 * and the text is never built.
 */
export class Faults {
  found = false;

  constructor(private readonly explanations?: string[]) {}

  add(): string[] | undefined {
    this.found = true;
    return this.explanations;
  }

  /** Whether looking further would tell nothing more. */
  get settled(): boolean {
    return this.found && !this.explanations;
  }
}
