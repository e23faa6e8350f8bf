import { EXPRESSION_COST_LIMIT } from "./budget.ts";
import { check } from "./check/checker.ts";
import { type Declarations, declarationsOf, LAZY_ROOT } from "./check/declarations.ts";
import { KUBERNETES } from "./library/kubernetes.ts";
import type { Library } from "./overload.ts";
import { Program } from "./program.ts";
import { CompileError } from "./syntax/compile-error.ts";
import { parse } from "./syntax/parser.ts";
import { sameType, type Type, typeText } from "./types.ts";

export interface EnvironmentOptions {
  /** A name may have dots, as `authorizer.requestResource` has. */
  readonly variables?: Readonly<Record<string, Type>>;
  /** Beside those of the API server, which are always there. */
  readonly libraries?: readonly Library[];
  /** Allows a list or map literal whose items differ in type. */
  readonly mixedLiterals?: boolean;
  /** For each expression, and each lazy variable. */
  readonly costLimit?: number;
}

/** What an environment has in common with those that `withLazy` makes of it. */
interface Family {
  readonly declarations: Declarations;
  readonly costLimit: number;
  /** A program stays for as long as a caller holds it. */
  readonly programs: Map<string, WeakRef<Program>>;
}

const LAZY_MENTION = new RegExp(String.raw`${LAZY_ROOT}(?:\.(\w+))?`, "g");

const forget = new FinalizationRegistry<[Family["programs"], string]>(([programs, key]) => {
  if (!programs.get(key)?.deref()) programs.delete(key);
});

/** What expressions may name. Make few and keep them, since each has its own cache of programs. */
export class Environment {
  readonly #family: Family;
  #lazies: ReadonlyMap<string, Program> = new Map();

  constructor(options: EnvironmentOptions | Environment = {}) {
    if (options instanceof Environment) {
      this.#family = options.#family;
      return;
    }
    const { variables = {}, libraries = [], mixedLiterals = false, costLimit = EXPRESSION_COST_LIMIT } = options;
    const declarations = declarationsOf(variables, [...KUBERNETES, ...libraries], mixedLiterals);
    this.#family = { declarations, costLimit, programs: new Map() };
  }

  /**
   * This environment, and `variables.NAME`: the program's result, computed when first read and then kept by the
   * activation. The program may come from another environment.
   */
  withLazy(name: string, program: Program): Environment {
    const extended = new Environment(this);
    extended.#lazies = new Map(this.#lazies).set(name, program);
    return extended;
  }

  /** Throws a `CompileError`. As in the API server, the type must be exactly one of `expected`: `dyn` is no `bool`. */
  compile(text: string, expected?: readonly Type[]): Program {
    const program = this.#programOf(text);
    program.uses++;
    if (!expected || expected.some((type) => sameType(type, program.type))) return program;
    const wanted = expected.map(typeText).join(" or ");
    throw new CompileError(`the result must be of type ${wanted}, not ${typeText(program.type)}`, text, 0);
  }

  /** The `a` of `a || b`. A library's policies often begin alike, as with `object.kind != 'Pod'`. */
  openingOf({ tree, text }: Program): Program | undefined {
    if (tree.kind !== "logic" || tree.operator !== "||") return undefined;
    try {
      const opening = this.compile(text.slice(0, tree.at).trim());
      return opening.volatile || opening.lazies.size > 0 ? undefined : opening;
    } catch (error) {
      // The whole may stand in brackets.
      if (error instanceof CompileError) return undefined;
      throw error;
    }
  }

  #programOf(text: string): Program {
    const { declarations, costLimit, programs } = this.#family;
    const key = `${this.#laziesIn(text)}\n${text}`;
    const known = programs.get(key)?.deref();
    if (known) return known;
    const tree = check(parse(text), text, declarations, this.#lazies);
    const program = new Program(text, tree, tree.type, costLimit);
    programs.set(key, new WeakRef(program));
    forget.register(program, [programs, key]);
    return program;
  }

  /** Tells apart equal texts whose lazy variables differ, without parsing them. */
  #laziesIn(text: string): string {
    const names = Array.from(text.matchAll(LAZY_MENTION), ([, name = ""]) => name);
    if (names.every((name) => this.#lazies.has(name))) return names.map((name) => this.#lazies.get(name)?.id).join();
    return JSON.stringify(Array.from(this.#lazies, ([name, { id }]) => [name, id]));
  }
}
