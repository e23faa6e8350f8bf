// kubectl's parser asks for no indentation inside brackets or quotes, and knows the escape `\'`. YAML 1.2 differs, and no
// library that gives positions has an option for it. This leans on the lexer's own members, so its version is pinned.
import { Lexer } from "yaml";

type Lexemes = Generator<string, unknown>;

interface LexerInside extends Pick<Lexer, "lex"> {
  /** The least indentation of a line that continues the current value. */
  indentNext: number;
  parseFlowCollection(): Lexemes;
  parseQuotedScalar(): Lexemes;
}

export class KubectlLexer extends (Lexer as unknown as new () => LexerInside) {
  override parseFlowCollection(): Lexemes {
    return this.#atAnyIndent(super.parseFlowCollection());
  }

  override *parseQuotedScalar(): Lexemes {
    const lexemes = this.#atAnyIndent(super.parseQuotedScalar());
    let step = lexemes.next();
    for (; !step.done; step = lexemes.next()) {
      const written = step.value;
      const standard = written[0] === '"' ? written.replace(/\\./g, (it) => (it === "\\'" ? "'" : it)) : written;
      yield standard;
      // Keeps the offsets of what follows.
      if (standard !== written) yield " ".repeat(written.length - standard.length);
    }
    return step.value;
  }

  *#atAnyIndent(lexemes: Lexemes): Lexemes {
    const outer = this.indentNext;
    this.indentNext = 0;
    const next = yield* lexemes;
    this.indentNext = outer;
    return next;
  }
}
