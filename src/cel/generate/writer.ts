import type { Node } from "../syntax/tree.ts";

/**
 * Gathers the statements of one function. An expression's text gets into them only through `constant`, as a JSON
 * string or by reference. Every name in them is made here.
 *
 * In that function `c` is the cost so far, `b` the bindings, `a` the activation and `g` the budget.
 */
export abstract class Writer {
  readonly references: unknown[] = [];
  readonly lines: string[] = [];
  /** The variables of the macros around the node at hand, with their names in the code. */
  readonly locals: [name: string, code: string][] = [];
  /** Names that live through the whole function, by what they cache. */
  readonly caches = new Map<unknown, string>();
  readonly #referenced = new Map<unknown, string>();
  readonly #costLimit: number;
  #unwrittenCost = 0;
  #names = 0;

  constructor(costLimit: number) {
    this.#costLimit = costLimit;
  }

  /** Writes what evaluates a node, and gives the name or literal that then has its value or error. */
  abstract value(node: Node): string;

  name(): string {
    return `v${this.#names++}`;
  }

  constant(value: unknown): string {
    if (typeof value === "string" || typeof value === "boolean" || value === null) return JSON.stringify(value);
    if (Number.isSafeInteger(value)) return `(${Number(value)})`;
    let name = this.#referenced.get(value);
    if (!name) this.#referenced.set(value, (name = `k${this.references.push(value) - 1}`));
    return name;
  }

  call(callee: (...given: never[]) => unknown, ...args: string[]): string {
    return `${this.constant(callee)}(${args.join(",")})`;
  }

  /** A statement that does not jump. */
  line(code: string): void {
    this.lines.push(code);
  }

  /** Declares a name with this value. */
  assign(code: string): string {
    const name = this.name();
    this.line(`let ${name}=${code};`);
    return name;
  }

  /** Code that opens or closes a block, or jumps. The fixed costs since the last such are added in one sum. */
  flow(code: string): void {
    if (this.#unwrittenCost !== 0) this.line(`c+=${this.#unwrittenCost};`);
    this.#unwrittenCost = 0;
    this.line(code);
  }

  charge(cost: number): void {
    this.#unwrittenCost += cost;
  }

  /** Declares a name with the cost up to here. */
  costSoFar(): string {
    return this.assign(`c+${this.constant(this.#unwrittenCost)}`);
  }

  checkLimit(): void {
    this.flow(`if(c>${this.constant(this.#costLimit)})break run;`);
  }
}
