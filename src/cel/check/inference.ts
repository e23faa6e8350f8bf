import { DYN, NULL, sameType, type Type, typeParameter } from "../types.ts";

/** `[x].map(a, {a: a})` doubles its type, so a chain of those must be stopped. */
const MOST_TYPE_PARTS = 1000;

export class TypeTooLarge extends Error {}

const isOpen = ({ kind }: Type) => kind === "dyn" || kind === "parameter";
/** Whether it is no type parameter, and has none. */
export const isSimple = ({ kind, parameters }: Type) => kind !== "parameter" && parameters.length === 0;
const takesNull = (type: Type) => type === NULL || type.kind === "struct" || type.kind === "opaque";

/** Whether `left` says no more than `right`. */
function isAsGeneral(left: Type, right: Type): boolean {
  if (isOpen(left)) return true;
  if (isOpen(right) || left.name !== right.name) return false;
  return left.kind === "type" || left.parameters.every((type, at) => isAsGeneral(type, right.parameters[at] ?? DYN));
}

export const moreGeneral = (left: Type, right: Type) => (isAsGeneral(left, right) ? left : right);

function substitute(type: Type, replace: (parameter: Type) => Type): Type {
  if (type.kind === "parameter") return replace(type);
  if (type.parameters.length === 0) return type;
  return { ...type, parameters: type.parameters.map((parameter) => substitute(parameter, replace)) };
}

/** What is known so far of the type parameters in one expression. */
export class Inference {
  readonly #bound = new Map<string, Type>();
  readonly #undo: [string, Type | undefined][] = [];
  #count = 0;

  fresh(): Type {
    return typeParameter(`?${this.#count++}`);
  }

  /** A signature with parameters of its own, for one call. */
  instantiate(signature: readonly Type[]): Type[] {
    const made = new Map<Type, Type>();
    const replace = (parameter: Type) => {
      const fresh = made.get(parameter) ?? this.fresh();
      made.set(parameter, fresh);
      return fresh;
    };
    return signature.map((type) => substitute(type, replace));
  }

  /** The type with all that is known filled in. What is not known stays open, or becomes `unknown`. */
  resolve(type: Type, unknown?: Type): Type {
    if (isSimple(type)) return type;
    let parts = 0;
    const fill = (part: Type): Type => {
      if (++parts > MOST_TYPE_PARTS) throw new TypeTooLarge();
      if (part.kind !== "parameter") {
        return part.parameters.length === 0 ? part : { ...part, parameters: part.parameters.map(fill) };
      }
      const bound = this.#bound.get(part.name);
      return bound ? fill(bound) : (unknown ?? part);
    };
    return fill(type);
  }

  /** Whether each pair of types can be made to agree. If not, nothing is learnt from the attempt. */
  agree(left: readonly Type[], right: readonly Type[]): boolean {
    this.#undo.length = 0;
    if (this.#unifyAll(left, right)) return true;
    for (const [name, type] of this.#undo.reverse()) {
      if (type) this.#bound.set(name, type);
      else this.#bound.delete(name);
    }
    return false;
  }

  #unifyAll(left: readonly Type[], right: readonly Type[]): boolean {
    return left.length === right.length && left.every((type, at) => this.#unify(type, right[at] ?? DYN));
  }

  #unify(left: Type, right: Type): boolean {
    if (right.kind === "parameter") {
      if (this.#bind(right, left)) return true;
      if (this.#bound.has(right.name)) return false;
    }
    if (left.kind === "parameter") return this.#bind(left, right);
    if (left.kind === "dyn" || right.kind === "dyn") return true;
    if (left === NULL || right === NULL) return takesNull(left) && takesNull(right);
    if (left.name !== right.name) return false;
    return left.kind === "type" || this.#unifyAll(left.parameters, right.parameters);
  }

  #bind(parameter: Type, type: Type): boolean {
    if (sameType(parameter, type)) return true;
    const bound = this.#bound.get(parameter.name);
    if (bound && sameType(bound, type)) return true;
    if (bound && !this.#unify(type, bound)) return false;
    const next = bound ? moreGeneral(type, bound) : type;
    if (this.#occurs(parameter, next)) return bound !== undefined;
    this.#undo.push([parameter.name, bound]);
    this.#bound.set(parameter.name, next);
    return true;
  }

  #occurs(parameter: Type, type: Type): boolean {
    if (type.kind !== "parameter") return type.parameters.some((part) => this.#occurs(parameter, part));
    const bound = this.#bound.get(type.name);
    return type.name === parameter.name || (bound !== undefined && this.#occurs(parameter, bound));
  }
}
