/**
 * The query parser. Any text is a query: a sign that lacks its operand or its pair is punctuation.
 * `title:(a | b) -c` gives a sequence of a binary node and an excluded one; `compile` makes the engine's tree of that.
 */
import { anyOf } from './build.js';
import type { ShownArea } from './filters.js';
import { type Lexeme, lex } from './lexer.js';
import { checkLimit } from './limits.js';
import { PRECEDENCE } from './operators.js';
import { listTerms, type Syntax, wordsOf } from './syntax.js';
import { readPhrase, readSpacedTerm, readTerms, type TermContext } from './terms.js';

const NO_ATTRIBUTES: ReadonlySet<string> = new Set();

/** Brackets around a run of operands change nothing, so sequences never nest. */
function sequenceOf(nodes: readonly (Syntax | undefined)[]): Syntax | undefined {
  const items: Syntax[] = [];
  for (const node of nodes) {
    if (node?.kind === 'sequence') for (const item of node.items) items.push(item);
    else if (node) items.push(node);
  }
  return items.length > 1 ? { kind: 'sequence', items } : items[0];
}

/** Each method gives undefined where it finds no operand; an operator that lacks one is plain text. */
class Parser {
  private position = 0;
  private brackets = 0;
  private distances = 0;

  constructor(
    private readonly text: string,
    private readonly lexemes: readonly Lexeme[],
  ) {}

  private peek(ahead = 0): Lexeme | undefined {
    return this.lexemes[this.position + ahead];
  }

  private asText({ start, end }: Lexeme, context: TermContext): Syntax | undefined {
    return sequenceOf(readTerms(this.text, [start, end], context));
  }

  expression(precedence: number, context: TermContext): Syntax | undefined {
    if (precedence > PRECEDENCE.word) return this.operand(context);
    if (precedence === PRECEDENCE.blank) return this.sequence(context);
    let left = this.expression(precedence + 1, context);
    for (
      let next = this.peek();
      next?.kind === 'operator' && next.precedence === precedence;
      next = this.peek()
    ) {
      this.position++;
      const right = this.expression(precedence + 1, context);
      if (left && right) {
        if (typeof next.relation !== 'string') checkLimit('distances', ++this.distances);
        left = { kind: 'binary', relation: next.relation, left, right };
      } else {
        left = sequenceOf([left, this.asText(next, context), right]);
      }
    }
    return left;
  }

  private continuesSequence(): boolean {
    const next = this.peek();
    if (next?.kind === 'operator') return next.precedence > PRECEDENCE.blank;
    return next !== undefined && next.kind !== 'close';
  }

  private sequence(context: TermContext): Syntax | undefined {
    const items: (Syntax | undefined)[] = [];
    while (this.continuesSequence()) items.push(this.expression(PRECEDENCE.blank + 1, context));
    return sequenceOf(items);
  }

  private operand(context: TermContext): Syntax | undefined {
    const lexeme = this.peek();
    if (!lexeme || lexeme.kind === 'operator' || lexeme.kind === 'close') return undefined;
    this.position++;
    switch (lexeme.kind) {
      case 'text':
        return this.asText(lexeme, context);
      case 'spaced':
        return readSpacedTerm(this.text, [lexeme.start, lexeme.end], context);
      case 'quoted':
        return readPhrase(this.text, [lexeme.start, lexeme.end], context);
      case 'filter':
        return this.filterAlternatives(lexeme);
      case 'open':
        return this.bracketed(context);
      case 'zone':
        return this.operand({ ...context, zone: lexeme.zone }) ?? this.asText(lexeme, context);
      case 'exact':
      case 'lemma':
        return this.operand({ ...context, match: lexeme.kind });
      default: {
        const operand = this.operand(context);
        const isSigned = operand?.kind === 'required' || operand?.kind === 'excluded';
        return !operand || isSigned ? operand : { kind: lexeme.kind, operand };
      }
    }
  }

  /** Between filters, `|` binds tightest: `a url:x | url:y` is `a (url:x | url:y)`. */
  private filterAlternatives(first: Lexeme & { kind: 'filter' }): Syntax {
    const alternatives = [first.query];
    for (;;) {
      const [operator, next] = [this.peek(), this.peek(1)];
      const isAlternative = operator?.kind === 'operator' && operator.relation === 'or';
      if (!isAlternative || next?.kind !== 'filter') return { kind: 'condition', query: anyOf(alternatives) };
      alternatives.push(next.query);
      this.position += 2;
    }
  }

  private bracketed(context: TermContext): Syntax | undefined {
    checkLimit('brackets', ++this.brackets);
    const inside = this.expression(PRECEDENCE.within, context);
    this.brackets--;
    this.position++;
    return inside;
  }
}

function checkSize(root: Syntax | undefined): Syntax | undefined {
  const words = root ? listTerms(root).flatMap(({ term }) => wordsOf(term)) : [];
  checkLimit('words', words.length);
  checkLimit('prefixes', words.filter((word) => word.match === 'prefix' || word.match === 'suffix').length);
  return root;
}

/**
 * Reads any text as a query; it fails only past a limit. Undefined if there is no word and no filter.
 * `attributes` are the names that filter when written as `name:value`, and `areas` let `url:` and `folder:`
 * take an address as results show it.
 */
export function parseQuery(
  text: string,
  attributes = NO_ATTRIBUTES,
  areas: readonly ShownArea[] = [],
): Syntax | undefined {
  checkLimit('characters', text.length);
  const parser = new Parser(text, lex(text, { attributes, areas }));
  return checkSize(parser.expression(PRECEDENCE.within, { match: 'lemma' }));
}

/** Reads a text as words alone, with every sign as punctuation. */
export function parseWords(text: string): Syntax | undefined {
  checkLimit('characters', text.length);
  const runs = [...text.matchAll(/\S+/g)];
  const context: TermContext = { match: 'lemma', ignoresStar: true };
  return checkSize(
    sequenceOf(runs.flatMap((run) => readTerms(text, [run.index, run.index + run[0].length], context))),
  );
}
