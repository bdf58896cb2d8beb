import type { Extraction } from './document.js';
import { tidy } from './text-builder.js';

const MAX_TITLE_LENGTH = 500;
/** A heading any longer is a paragraph in a heading's style. */
const MAX_HEADING_LENGTH = 200;

/** What editors call a document that nobody has named, with or without a number after it. */
const DEFAULT_NAMES = [
  'untitled(?: (?:document|page|presentation|spreadsheet))?',
  '\\(?no (?:title|subject)\\)?',
  '\\(?(?:unknown|unspecified|anonymous|none|null|undefined)\\)?',
  'new (?:page|document|microsoft .{1,40})',
  'document|presentation|powerpoint presentation|slide|sheet|title|insert title here',
  '\\(?без (?:имени|названия|заголовка|темы)\\)?',
  'безымянный(?: документ)?|новая страница|новый документ',
  'документ(?: без названия)?|презентация(?: powerpoint)?|слайд|лист',
  '(?:book|книга) ?\\d',
];

const JUNK_TITLES = [
  new RegExp(`^(?:${DEFAULT_NAMES.join('|')})[ _-]?\\d{0,3}$`, 'i'),
  // What printer drivers leave: a program's name, a path or a file's name.
  /^(?:Microsoft (?:Office )?(?:Word|Excel|PowerPoint|Visio)|LibreOffice \w+) - /i,
  /^(?:[a-z]:\\|\\\\|file:\/\/)/i,
  /^\S+\.(?:docx?|xlsx?|pptx?|rtf|od[tsp]|pdf|dvi|indd|qxd|pmd|p65|cdr|vsdx?|tmp)$/i,
  /^[\s\p{P}\uFFFD]*$/u,
];

const TEMPLATE_WORD = /(?<!\p{L})(?:шаблон|бланк|образец|template|letterhead)(?!\p{L})/iu;
const ANY_FILE_NAME =
  /\.(?:txt|csv|html?|xml|tex|ps|jpe?g|png|tiff?|rtf|pdf|(?:do[ct]|xl[st]|p[po]t)[xm]?|o[dt][tsp])$/i;
const STOCK_WORDS = new Set(
  'scan img image doc document file new copy final book microsoft word excel скан документ файл новый копия книга лист'.split(
    ' ',
  ),
);
const FEWEST_TELLING_WORDS = 2;
/** The start of a word, which its endings leave alone. */
const STEM_LENGTH = 4;
const COMPARED_LENGTH = 100_000;

function isJunkTitle(title: string): boolean {
  return JUNK_TITLES.some((pattern) => pattern.test(title));
}

/**
 * The document's own title; failing that its first heading, or else the name of its file. A hidden title, the
 * property of an office file, also gives way to a telling name if it came from a template.
 */
export function chooseTitle(extraction: Extraction, name: string, isTitleHidden = false): string {
  const title = tidy(extraction.title?.trimStart().slice(0, MAX_TITLE_LENGTH).toWellFormed() ?? '');
  const isJunk = isJunkTitle(title) || (isTitleHidden && isTemplateName(title, name));
  if (isTitleHidden && title !== '' && isTelling(name)) {
    return isJunk || isUnrelated(title, name, extraction.text) ? name : title;
  }
  if (!isJunk) return title;
  const heading = firstOwnHeading(extraction);
  return heading.length <= MAX_HEADING_LENGTH && !isJunkTitle(heading) ? heading : name;
}

/** A file that is itself a template says so in its name too. */
function isTemplateName(title: string, name: string): boolean {
  return ANY_FILE_NAME.test(title) || (TEMPLATE_WORD.test(title) && !TEMPLATE_WORD.test(name));
}

/** Made of words that a person chose, unlike `scan0001.pdf` or `Копия Книга1.xlsx`. */
function isTelling(name: string): boolean {
  const words = wordsOf(name.replace(/\.\w{1,5}$/, ''));
  return words.filter((word) => !STOCK_WORDS.has(word)).length >= FEWEST_TELLING_WORDS;
}

/** A title left over from the file that this one was copied from has no word of its text, while its name has. */
function isUnrelated(title: string, name: string, text: string): boolean {
  const start = text.slice(0, COMPARED_LENGTH).toLowerCase();
  const isIn = (other: string) => (word: string) => other.includes(word.slice(0, STEM_LENGTH));
  const words = wordsOf(title);
  if (words.length === 0 || words.some(isIn(start)) || words.some(isIn(name.toLowerCase()))) return false;
  return wordsOf(name).some(isIn(start));
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/\p{L}{3,}/gu) ?? [];
}

/** A heading in an attachment does not name the whole. */
function firstOwnHeading({ text, headings = [], parts = [] }: Extraction): string {
  if (headings.length === 0) return '';
  const [start, end] = headings[0];
  const places = parts.findLast((part) => part.start <= start)?.places ?? [];
  const isEmbedded = places.some(({ kind }) => kind === 'attachment' || kind === 'member');
  return isEmbedded ? '' : tidy(text.slice(start, end));
}
