import { Budget, metered } from "../budget.ts";
import type { Program } from "../program.ts";
import { type Node, type NodeOf, walk } from "../syntax/tree.ts";
import { BOOL, DYN } from "../types.ts";
import { CelError, noOverloadText } from "../values/value.ts";
import { checkList, checkMap, checkStruct, refuseMixedLiterals } from "./aggregates.ts";
import { checkCall } from "./calls.ts";
import type { Declarations } from "./declarations.ts";
import { TypeTooLarge } from "./inference.ts";
import { checkMacro } from "./macros.ts";
import { checkIndex, checkName, checkSelect } from "./names.ts";
import { Scope } from "./scope.ts";

class Checker extends Scope {
  check(node: Node): Node {
    switch (node.kind) {
      case "name":
        return checkName(this, node);
      case "select":
        return checkSelect(this, node);
      case "index":
        return checkIndex(this, node);
      case "call":
        return checkCall(this, node);
      case "macro":
        return checkMacro(this, node);
      case "list":
        return checkList(this, node);
      case "map":
        return checkMap(this, node);
      case "struct":
        return checkStruct(this, node);
      case "choice":
        return this.#choice(node);
      case "logic":
        node.terms = node.terms.map((term) => this.checkAs(BOOL, term));
        node.type = BOOL;
        return node;
      default:
        return node;
    }
  }

  #choice(node: NodeOf<"choice">): Node {
    const { inference } = this;
    node.condition = this.checkAs(BOOL, node.condition);
    node.ifTrue = this.check(node.ifTrue);
    node.ifFalse = this.check(node.ifFalse);
    const branches = [node.ifTrue.type, node.ifFalse.type];
    const either = inference.fresh();
    if (!inference.agree(branches, [either, either])) {
      this.fail(node, noOverloadText("?:", [BOOL, ...branches.map((type) => inference.resolve(type))]));
    }
    node.type = inference.resolve(either);
    return node;
  }
}

/** Resolves the names of a parsed tree and gives each node its type, in place. Throws a `CompileError`. */
export function check(
  parsed: Node,
  text: string,
  declarations: Declarations,
  lazies: ReadonlyMap<string, Program>,
): Node {
  const checker: Checker = new Checker(text, declarations, lazies);
  try {
    const tree = metered(new Budget(), () => checker.check(parsed));
    if (tree instanceof CelError) checker.fail(parsed, "the constants of this expression are too large to prepare");
    walk(tree, (node) => (node.type = checker.inference.resolve(node.type, DYN)));
    if (!declarations.mixedLiterals) refuseMixedLiterals(checker, tree);
    return tree;
  } catch (error) {
    if (error instanceof TypeTooLarge) checker.fail(parsed, "a type in this expression is too deeply nested");
    throw error;
  }
}
