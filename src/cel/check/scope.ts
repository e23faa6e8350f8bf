import type { Program } from "../program.ts";
import { CompileError } from "../syntax/compile-error.ts";
import type { Node } from "../syntax/tree.ts";
import { type Type, typeText } from "../types.ts";
import type { Declarations } from "./declarations.ts";
import { Inference } from "./inference.ts";

/** What the parts of the checker share while they go through one expression. */
export abstract class Scope {
  readonly declarations: Declarations;
  readonly lazies: ReadonlyMap<string, Program>;
  readonly inference = new Inference();
  /** The variables of the macros around the node at hand, the innermost last. */
  readonly locals: [name: string, type: Type][] = [];
  readonly #text: string;

  constructor(text: string, declarations: Declarations, lazies: ReadonlyMap<string, Program>) {
    this.#text = text;
    this.declarations = declarations;
    this.lazies = lazies;
  }

  /** The node with its type, or another that takes its place. */
  abstract check(node: Node): Node;

  checkAs(wanted: Type, node: Node): Node {
    const checked = this.check(node);
    this.require(wanted, checked.type, checked);
    return checked;
  }

  require(wanted: Type, type: Type, node: Node): void {
    if (this.inference.agree([wanted], [type])) return;
    this.fail(node, `expected a value of type ${this.describe(wanted)}, not ${this.describe(type)}`);
  }

  describe(type: Type): string {
    return typeText(this.inference.resolve(type));
  }

  fail({ at }: Node, message: string): never {
    throw new CompileError(message, this.#text, at);
  }
}
