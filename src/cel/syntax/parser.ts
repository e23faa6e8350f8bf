import { CelError, type Outcome, typeOf } from "../values/value.ts";
import { CompileError } from "./compile-error.ts";
import { numberLiteral, textLiteral } from "./literals.ts";
import { type Token, tokenAt } from "./tokens.ts";
import { childrenOf, dottedName, type Item, type Node, nodeAt } from "./tree.ts";

export const MOST_CHARACTERS = 100_000;
export const MOST_NESTING = 250;

const TOO_DEEP = `the expression nests more than ${MOST_NESTING} levels deep`;
const BINARY_LEVELS = [
  ["==", "!=", "<", "<=", ">", ">=", "in"],
  ["+", "-"],
  ["*", "/", "%"],
];
const CONSTANTS = new Map(Object.entries({ true: true, false: false, null: null }));
const RESERVED = new Set(
  "as break const continue else for function if import let loop namespace package return var void while".split(" "),
);

const callAt = (at: number, name: string, args: Node[], isMethod = false) =>
  nodeAt(at, { kind: "call", name, isMethod, args, overloads: [] });

class Parser {
  readonly #text: string;
  #token: Token;
  #depth = 0;

  constructor(text: string) {
    this.#text = text;
    this.#token = tokenAt(text, 0);
  }

  whole(): Node {
    const tree = this.#expression();
    if (this.#token.kind !== "end") this.#expected("an operator");
    return tree;
  }

  #expression(): Node {
    if (++this.#depth > MOST_NESTING) this.#fail(TOO_DEEP);
    let node = this.#logic("||");
    const { at } = this.#token;
    if (this.#accept("?")) {
      const ifTrue = this.#logic("||");
      this.#expect(":");
      node = nodeAt(at, { kind: "choice", condition: node, ifTrue, ifFalse: this.#expression() });
    }
    this.#depth--;
    return node;
  }

  #logic(operator: "&&" | "||"): Node {
    const first = this.#term(operator);
    const { at, source } = this.#token;
    if (source !== operator) return first;
    const terms = [first];
    while (this.#accept(operator)) terms.push(this.#term(operator));
    return nodeAt(at, { kind: "logic", operator, terms });
  }

  #term(operator: "&&" | "||"): Node {
    return operator === "||" ? this.#logic("&&") : this.#binary(0);
  }

  #binary(level: number): Node {
    const signs = BINARY_LEVELS[level];
    if (!signs) return this.#unary();
    let node = this.#binary(level + 1);
    while (signs.includes(this.#token.source)) {
      const { at, source } = this.#next();
      node = callAt(at, source, [node, this.#binary(level + 1)]);
    }
    return node;
  }

  #unary(): Node {
    const { at, source } = this.#token;
    if ((source !== "!" && source !== "-") || this.#atNegativeNumber()) return this.#member();
    let count = 0;
    while (this.#accept(source)) count++;
    const operand = this.#member();
    return count % 2 === 0 ? operand : callAt(at, source, [operand]);
  }

  #atNegativeNumber(): boolean {
    if (this.#token.source !== "-") return false;
    const { kind, source } = tokenAt(this.#text, this.#token.at + 1);
    return kind === "number" && !/u$/i.test(source);
  }

  #member(): Node {
    let node = this.#primary();
    for (let length = 0; length <= MOST_NESTING; length++) {
      const { at, source } = this.#token;
      const name = source === "{" ? dottedName(node) : undefined;
      if (this.#accept(".")) {
        node = this.#afterDot(node);
      } else if (this.#accept("[")) {
        const optional = this.#accept("?");
        node = nodeAt(at, { kind: "index", operand: node, optional, key: this.#expression() });
        this.#expect("]");
      } else if (name !== undefined && this.#accept("{")) {
        const items = this.#items("}", () => this.#literal(this.#token.at, this.#word()));
        node = nodeAt(node.at, { kind: "struct", name: name.replace(/^\./, ""), items });
      } else return node;
    }
    return this.#fail(TOO_DEEP);
  }

  #afterDot(operand: Node): Node {
    const optional = this.#accept("?");
    const { at } = this.#token;
    const field = this.#word();
    if (!optional && this.#accept("(")) return callAt(at, field, [operand, ...this.#arguments()], true);
    return nodeAt(at, { kind: "select", operand, field, optional });
  }

  #primary(): Node {
    const { kind, source, at } = this.#token;
    if (kind === "text") return this.#literal(at, textLiteral(this.#next().source));
    if (kind === "number") return this.#literal(at, numberLiteral(this.#next().source, false));
    if (this.#atNegativeNumber() && this.#accept("-"))
      return this.#literal(at, numberLiteral(this.#next().source, true));
    if (CONSTANTS.has(source)) return this.#literal(at, CONSTANTS.get(this.#next().source) ?? null);
    if (this.#accept("[")) return nodeAt(at, { kind: "list", items: this.#items("]") });
    if (this.#accept("{")) return nodeAt(at, { kind: "map", items: this.#items("}", () => this.#expression()) });
    if (this.#accept("(")) {
      const inner = this.#expression();
      this.#expect(")");
      return inner;
    }
    if (kind !== "word" && source !== ".") this.#expected("a value");
    const root = this.#accept(".") ? "." : "";
    const name = this.#word();
    if (RESERVED.has(name) && this.#token.source !== "{") this.#fail(`${name} is a reserved word`, at);
    return this.#accept("(") ? callAt(at, name, this.#arguments()) : nodeAt(at, { kind: "name", name: root + name });
  }

  #arguments(): Node[] {
    if (this.#accept(")")) return [];
    const args = [this.#expression()];
    while (this.#accept(",")) args.push(this.#expression());
    this.#expect(")");
    return args;
  }

  #items(closing: string, readKey?: () => Node): Item[] {
    const items: Item[] = [];
    do {
      if (this.#token.source === closing || (items.length === 0 && this.#accept(","))) break;
      const optional = this.#accept("?");
      const key = readKey?.();
      if (key) this.#expect(":");
      items.push({ key, optional, value: this.#expression() });
    } while (this.#accept(","));
    this.#expect(closing);
    return items;
  }

  #literal(at: number, value: Outcome): Node {
    if (value instanceof CelError) this.#fail(value.message, at);
    return nodeAt(at, { kind: "literal" }, typeOf(value), value);
  }

  #word(): string {
    const { kind, source } = this.#token;
    if (kind !== "word" || source === "in" || CONSTANTS.has(source)) this.#expected("a name");
    return this.#next().source;
  }

  #next(): Token {
    const token = this.#token;
    this.#token = tokenAt(this.#text, token.at + token.source.length);
    return token;
  }

  #accept(sign: string): boolean {
    if (this.#token.source !== sign) return false;
    this.#next();
    return true;
  }

  #expect(sign: string): void {
    if (!this.#accept(sign)) this.#expected(`"${sign}"`);
  }

  #expected(what: string): never {
    const { kind, source } = this.#token;
    if (kind === "end") this.#fail(`expected ${what}, but the expression ends`);
    this.#fail(`expected ${what}, not ${kind === "text" ? "a string" : `"${source.slice(0, 40)}"`}`);
  }

  #fail(message: string, at = this.#token.at): never {
    throw new CompileError(message, this.#text, at);
  }
}

/** A chain such as `a + b + c` deepens the tree though the parser does not recurse. */
function checkDepth(node: Node, text: string, depth: number): void {
  if (depth > MOST_NESTING) throw new CompileError(TOO_DEEP, text, node.at);
  for (const child of childrenOf(node)) checkDepth(child, text, depth + 1);
}

export function parse(text: string): Node {
  if (
    text.length > MOST_CHARACTERS &&
    (text.length > 2 * MOST_CHARACTERS || Array.from(text).length > MOST_CHARACTERS)
  ) {
    throw new CompileError(`the expression has more than ${MOST_CHARACTERS} characters`, text, 0);
  }
  const tree = new Parser(text).whole();
  checkDepth(tree, text, 0);
  return tree;
}
