import {
  type Document,
  isPair,
  isScalar,
  type LineCounter,
  type Node,
  parseDocument,
  visit,
  type YAMLError,
} from 'yaml';
import { messageOf } from '../src/core/errors.js';
import { expandReferences, hideReferences } from './environment.js';

/** A mistake at an offset in the text. The message quotes no value, since any may be a secret. */
export class YamlMistake extends Error {
  constructor(
    readonly offset: number,
    message: string,
  ) {
    super(message);
  }
}

const QUOTE_IT = 'put the value in single quotes';

const EXPLANATIONS: Partial<Record<YAMLError['code'], string>> = {
  BAD_DQ_ESCAPE: `a backslash is an escape inside double quotes; ${QUOTE_IT}`,
  BAD_SCALAR_START: `a value cannot begin with this character; ${QUOTE_IT}`,
  BLOCK_AS_IMPLICIT_KEY: `check the indent of this line and the next; if a value holds ": ", ${QUOTE_IT}`,
  DUPLICATE_KEY: 'this key is given twice',
  MULTILINE_IMPLICIT_KEY: 'a key needs a colon and a space after it',
  MULTIPLE_DOCS: 'a second YAML document begins here; remove the "---"',
  RESOURCE_EXHAUSTION: 'the nesting is too deep',
  TAB_AS_INDENT: 'this line is indented with tabs and others with spaces; use spaces throughout',
  TAG_RESOLVE_FAILED: `a value cannot begin with "!"; ${QUOTE_IT}`,
  UNEXPECTED_TOKEN: `unexpected text; check the indent and the brackets, or ${QUOTE_IT}`,
};

function offsetOf(node: Node): number {
  return node.range?.[0] ?? 0;
}

/**
 * Text copied from a web page has no-break spaces where YAML wants plain ones. Tabs in an indent
 * have one meaning only if no line is indented with spaces.
 */
function withPlainSpaces(text: string): string {
  const spaced = text.replace(/^[ \u00a0]+|(?<=[:-])\u00a0/gm, (blanks) => ' '.repeat(blanks.length));
  const isIndentedWithSpaces = /^ +[^\s#]/m.test(spaced);
  return isIndentedWithSpaces ? spaced : spaced.replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length));
}

/** Unquoted, `*.bak` is an alias to YAML, `!keep` a tag and `&secret` an anchor: none is a value. */
function checkSpecialStarts(document: Document): void {
  visit(document, {
    Alias(_, alias) {
      if (!alias.resolve(document)) {
        throw new YamlMistake(offsetOf(alias), `a value cannot begin with "*"; ${QUOTE_IT}`);
      }
    },
    Scalar(_, scalar) {
      const isLost = (scalar.anchor || scalar.tag) && !scalar.source;
      if (isLost) {
        throw new YamlMistake(offsetOf(scalar), `a value cannot begin with "!" or "&"; ${QUOTE_IT}`);
      }
    },
  });
}

export function parseYaml(text: string, lineCounter: LineCounter): Document {
  const fence = /^[ \t]*(?:```|~~~)/m.exec(text);
  const source = hideReferences(withPlainSpaces(text));
  const document = parseDocument(source, {
    lineCounter,
    prettyErrors: false,
    merge: true,
    logLevel: 'error',
  });
  const error = document.errors[0] ?? document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
  if (error && fence)
    throw new YamlMistake(
      fence.index,
      'this line is a code fence of Markdown, not YAML; remove it and its pair',
    );
  if (error) throw new YamlMistake(error.pos[0], EXPLANATIONS[error.code] ?? error.message.split(':')[0]);
  checkSpecialStarts(document);
  return document;
}

/** A parser module's `Config` has no schema to give its numbers and flags their types. */
function isModuleConfig(node: unknown): boolean {
  return isPair(node) && isScalar(node.key) && String(node.key.value).toLowerCase() === 'config';
}

function readVariable(environment: NodeJS.ProcessEnv, name: string, offset: number): string {
  if (!/^\w+$/.test(name)) {
    throw new YamlMistake(offset, `write \${NAME} for a variable, or $\${ for a plain \${`);
  }
  const value = environment[name];
  if (typeof value !== 'string') throw new YamlMistake(offset, `the environment variable ${name} is not set`);
  return value;
}

/** Plain data in which each value is the text that was typed, with variables filled in. */
export function toPlainData(document: Document, environment: NodeJS.ProcessEnv): unknown {
  visit(document, {
    Scalar(role, scalar, ancestors) {
      const keepsItsType = scalar.value === null || role === 'key' || ancestors.some(isModuleConfig);
      if (keepsItsType && typeof scalar.value !== 'string') return;
      const read = (name: string) => readVariable(environment, name, offsetOf(scalar));
      scalar.value = expandReferences(scalar.source ?? '', read);
    },
  });
  try {
    return document.toJS();
  } catch (error) {
    throw new YamlMistake(0, messageOf(error));
  }
}
