import { Composer, isMap, isScalar, isSeq, type ParsedNode, Parser, type YAMLError } from "yaml";
import { InputError } from "../base/errors.ts";
import { type ParsedDocuments, type SourceText, TOO_DEEP } from "./source.ts";
import { YamlValues } from "./yaml-values.ts";
import { KubectlLexer } from "./yaml-lexer.ts";

function offsetOf(node: ParsedNode, [step, ...rest]: readonly PropertyKey[], start = node.range[0]): number {
  if (step === undefined) return start;
  if (isSeq(node)) {
    const item = node.items[Number(step)];
    return item ? offsetOf(item, rest) : start;
  }
  const pair = isMap(node) && node.items.findLast(({ key }) => isScalar(key) && key.source === String(step));
  return pair ? offsetOf(pair.value ?? pair.key, rest, pair.key.range[0]) : start;
}

/** Slips from pasting, for which the parser's own message points elsewhere. */
const SLIPS = [
  [/^\s*```/, "remove the Markdown fence"],
  [/^\s*\/[/*]/, "a comment starts with # in YAML, and JSON has none"],
  [/^ *\u00a0|[:-]\u00a0/, "replace the no-break space with a plain one"],
] as const;

function syntaxFault(source: SourceText, { code, message, pos }: YAMLError): InputError {
  if (code === "RESOURCE_EXHAUSTION") return source.fault(pos[0], TOO_DEEP);
  const [line = ""] = source.text.slice(source.text.lastIndexOf("\n", pos[0]) + 1).split("\n", 1);
  const slip = SLIPS.find(([pattern]) => pattern.test(line))?.[1];
  // Some of the library's messages end in a colon and a piece of the file.
  return source.fault(pos[0], `not valid YAML: ${slip ?? message.replace(/: .*/s, "")}`);
}

/** kubectl needs no space between a closing quote or bracket and a comment. */
const isFault = ({ message }: YAMLError) => !message.startsWith("Comments must be separated");

function* tokensOf(text: string) {
  const parser = new Parser();
  for (const lexeme of new KubectlLexer().lex(text)) yield* parser.next(lexeme);
  yield* parser.end();
}

export function parseYamlDocuments(source: SourceText): ParsedDocuments {
  const { documents, faults }: ParsedDocuments = { documents: [], faults: [] };
  const values = new YamlValues(source);
  // The library's own check for repeated keys takes quadratic time.
  const composer = new Composer({ schema: "failsafe", resolveKnownTags: false, uniqueKeys: false });
  for (const { contents, errors } of composer.compose(tokensOf(source.text), true, source.text.length)) {
    try {
      const error = errors.find(isFault);
      if (error) throw syntaxFault(source, error);
      const value = values.ofDocument(contents);
      if (value === null || contents === null) continue;
      documents.push({
        value,
        file: source.file,
        lineOf: (path = []) => source.lineAt(offsetOf(contents, path)),
        positionOf: (path, before) => source.positionIn(offsetOf(contents, path), before),
      });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      faults.push(error);
    }
  }
  return { documents, faults };
}
