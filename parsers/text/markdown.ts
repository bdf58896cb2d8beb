import MarkdownIt from 'markdown-it';
import { isMap, parseDocument } from 'yaml';
import { decodeText } from '../decode.js';
import type { Extraction } from '../document.js';
import { extractHtml } from '../html/extract.js';
import type { Parser } from '../parser.js';
import { toAttributes, toLanguage, toTime } from '../properties.js';
import type { ParseLimits } from '../settings.js';

const FRONT_MATTER = /^---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)/s;

/** In a browser, one of these with no end tag hides all that follows. In a README it is a placeholder. */
const SWALLOWING_TAGS = ['title', 'script', 'style', 'textarea', 'template', 'iframe'];

const markdown = new MarkdownIt({ html: true });

export const parseMarkdown: Parser = (bytes, context) => {
  const { text: source, charset } = decodeText(bytes, { charset: context.charset });
  const text = source.replace(/\r\n?/g, '\n');
  const [frontMatter = '', yaml = ''] = FRONT_MATTER.exec(text) ?? [];
  const properties = readProperties(yaml);
  const body = properties ? text.slice(frontMatter.length) : text;
  return {
    ...extractMarkdown(body, context.limits),
    ...properties,
    charset,
  };
};

export function extractMarkdown(text: string, limits: ParseLimits): Extraction {
  return extractHtml(escapePlaceholders(markdown.render(text)), limits);
}

function escapePlaceholders(html: string): string {
  const unclosed = SWALLOWING_TAGS.filter((tag) => !html.includes(`</${tag}`));
  return unclosed.reduce((result, tag) => result.replaceAll(`<${tag}>`, `&lt;${tag}>`), html);
}

/** Undefined if these are not YAML keys and values, but text between two rules. */
function readProperties(yaml: string): Omit<Extraction, 'text'> | undefined {
  const document = parseDocument(yaml, { schema: 'failsafe', uniqueKeys: false });
  if (document.errors.length > 0 || !isMap(document.contents)) return undefined;
  const property = (key: string) => {
    const value = document.get(key);
    return typeof value === 'string' ? value : undefined;
  };
  return {
    title: property('title'),
    description: property('description'),
    modified: toTime(property('date')),
    language: toLanguage(property('lang')),
    attributes: toAttributes({ author: property('author') }),
  };
}
