// A GeneratingPolicy's YAML, in whose values `(( expression ))` is filled in.
import { parseAllDocuments } from "yaml";
import { CelError, toJson, type Activation, type Budget, type Program } from "../../cel/index.ts";
import { isObject } from "../../kube/json.ts";
import { PolicyFault, type Spot } from "../common/errors.ts";

type Render = (activation: Activation, budget: Budget) => unknown;

export interface Template {
  /** Each document's `apiVersion` and `kind`, where no expression fills them in. */
  readonly types: readonly (readonly [apiVersion: unknown, kind: unknown])[];
  /** Throws if an expression fails. */
  render(activation: Activation, budget: Budget): unknown[];
}

/** The index of the `))` that closes an expression. Those in its strings and its own brackets do not. */
function endOfExpression(text: string, start: number): number {
  const token = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|["'()]/gs;
  token.lastIndex = start;
  for (let depth = 0, match = token.exec(text); match; match = token.exec(text)) {
    if (match[0] === "(") depth++;
    else if (match[0] === ")" && depth-- === 0) return text[match.index + 1] === ")" ? match.index : -1;
    else if (match[0] === '"' || match[0] === "'") break;
  }
  return -1;
}

function valueOf(program: Program, activation: Activation, budget: Budget): unknown {
  const value = program.evaluate(activation, budget);
  const json = value instanceof CelError ? value : toJson(value, budget);
  if (json instanceof CelError) throw new Error(json.message);
  return json;
}

function asText(value: unknown): string {
  if (typeof value === "object") throw new Error("an expression inside a text must give a string, number or bool");
  return String(value as string);
}

export function compileTemplate(yaml: string, compile: ((text: string) => Program) | undefined, at: Spot): Template {
  const fault = (text: string) => new PolicyFault(`its template ${text}`, at);

  function ofText(text: string, compileOne: (text: string) => Program): Render {
    const parts: (string | Program)[] = [];
    const opening = /\\?\(\(/g;
    let done = 0;
    for (let match = opening.exec(text); match; match = opening.exec(text)) {
      if (match.index > done) parts.push(text.slice(done, match.index));
      const start = opening.lastIndex;
      const end = match[0] === "((" ? endOfExpression(text, start) : start - 2;
      if (end === -1) throw fault("has a (( that no )) closes");
      parts.push(match[0] === "((" ? compileOne(text.slice(start, end).trim()) : "((");
      opening.lastIndex = done = end + 2;
    }
    if (done < text.length) parts.push(text.slice(done));
    const [only] = parts;
    if (typeof only === "object" && parts.length === 1) return (...given) => valueOf(only, ...given);
    return (...given) => parts.map((it) => (typeof it === "string" ? it : asText(valueOf(it, ...given)))).join("");
  }

  function of(value: unknown): Render {
    if (typeof value === "string" && compile) return ofText(value, compile);
    if (Array.isArray(value)) {
      const items = value.map(of);
      return (...given) => items.map((item) => item(...given));
    }
    if (!isObject(value)) return () => value;
    if (compile && Object.keys(value).some((key) => /(?<!\\)\(\(/.test(key)))
      throw fault("has an expression in a key; let one give the whole map");
    const fields = Object.entries(value).map(([key, child]) => [key, of(child)] as const);
    return (...given) => Object.fromEntries(fields.map(([key, field]) => [key, field(...given)]));
  }

  const values = parseAllDocuments(yaml, { merge: true, uniqueKeys: false, logLevel: "error" }).flatMap((document) => {
    const [error] = document.errors;
    if (error) throw fault(`is not valid YAML, at its line ${error.linePos?.[0].line}`);
    try {
      const value: unknown = JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: 20 })));
      return value === null ? [] : [value];
    } catch {
      throw fault("has aliases that lead nowhere, in a circle or to too much");
    }
  });
  if (values.length === 0 || !values.every((it) => isObject(it) || (compile && typeof it === "string")))
    throw fault("must hold one or more objects");
  const documents = values.map(of);
  const fixed = (value: unknown) => (compile && String(value).includes("((") ? undefined : value);
  return {
    types: values.map((it) => (isObject(it) ? [fixed(it.apiVersion), fixed(it.kind)] : [undefined, undefined])),
    render: (...given) => documents.map((document) => document(...given)),
  };
}
