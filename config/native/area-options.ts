import { MODES } from '../schema/area.js';
import { isRegex } from '../schema/checks.js';
import { translateHttpOptions } from './http-options.js';
import type { ConfigDirective, Section } from './section.js';
import type { Translation } from './translation.js';
import { compact, type Written } from './values.js';

export interface WrittenOptions {
  Options?: string[];
  Update?: string;
  Charset?: string;
  HttpOptions?: string | Written;
  Attributes?: Record<string, string>;
  Include?: { Regex: string }[];
  Exclude?: { Regex: string }[];
}

const SAME_WORDS = [...Object.keys(MODES), 'AllowMetaRobots', 'IgnoreMetaRobots'];

const UPDATE_MODES = new Map([
  ['update', 'Changed'],
  ['updateall', 'All'],
  ['addnewonly', 'New'],
  ['keepall', 'Keep'],
]);

/** Words for what yserver does anyway. */
const IMPLIED_WORDS = [
  'nourlcasefold',
  'skipdisconnected',
  'use_content_type',
  'indnew',
  'indmod',
  'skipold',
  'remmiss',
];

/** A word, or `Set` or `Unset` with the pair that follows it. */
const ARGUMENT = /(?:(?:un)?set\s+)?(?:"[^"]*"|[^\s,])+/gi;

function encodingOf(word: string): string | undefined {
  try {
    return new TextDecoder(word).encoding;
  } catch {
    return undefined;
  }
}

/** False if the argument has no equivalent. */
function applyArgument(argument: string, options: WrittenOptions, isFolder?: boolean): boolean {
  const word = argument.toLowerCase();
  const sameWord = SAME_WORDS.find((candidate) => candidate.toLowerCase() === word);
  const [, name, value] = /^set\s+([^=]+)="?(.+?)"?$/i.exec(argument) ?? [];
  if (sameWord) options.Options = [...(options.Options ?? []), sameWord];
  else if (name) options.Attributes = { ...options.Attributes, [name]: value };
  else if (word.startsWith('gethttp:')) options.HttpOptions = argument.slice('gethttp:'.length);
  else if (UPDATE_MODES.has(word)) options.Update = UPDATE_MODES.get(word);
  else if (encodingOf(word)) options.Charset = encodingOf(word);
  // A folder is always walked, and a site is always crawled by its links.
  else if (word === 'finddir') return isFolder !== false;
  else if (word === 'findlinks') return isFolder !== true;
  else return IMPLIED_WORDS.includes(word);
  return true;
}

function rulesOf(
  directive: ConfigDirective | undefined,
  translation: Translation,
): { Regex: string }[] | undefined {
  if (!directive) return undefined;
  const hasPosixClass = /\[:\w+:\]/.test(directive.value);
  if (isRegex(directive.value) && !hasPosixClass) return [{ Regex: directive.value }];
  const advice = 'rewrite it as a Regex under Include or Exclude';
  translation.note(
    directive,
    `${directive.name} is left out, because JavaScript has no such expression: ${advice}`,
  );
  return undefined;
}

/** The options of an `<IndexedArea>`, or those that a data source gives to all its areas. */
export function translateAreaOptions(
  section: Section,
  key: 'Options' | 'DefaultAreaOptions',
  translation: Translation,
  isFolder?: boolean,
): WrittenOptions {
  const options: WrittenOptions = {};
  const directive = translation.directive(section, key);
  for (const argument of directive?.value.match(ARGUMENT) ?? []) {
    const hasEquivalent = applyArgument(argument, options, isFolder);
    if (directive && !hasEquivalent) translation.note(directive, `${argument} in ${key} has no equivalent`);
  }
  const inPlace = translation
    .sections(section, 'HttpOptions')
    .findLast((set) => !translation.attribute(set, 'name'));
  const all = compact({
    ...options,
    HttpOptions: inPlace ? translateHttpOptions(inPlace, translation) : options.HttpOptions,
    Include: rulesOf(translation.directive(section, 'Allow'), translation),
    Exclude: rulesOf(translation.directive(section, 'Disallow'), translation),
  });
  return all ?? {};
}

/** An area's own options on top of the defaults, as `DefaultAreaOptions` would give them. */
export function withDefaults(own: WrittenOptions, defaults: WrittenOptions): WrittenOptions {
  const groupOf = (word: string) => word in MODES;
  const isUnset = (word: string) => !own.Options?.some((ownWord) => groupOf(ownWord) === groupOf(word));
  return {
    ...defaults,
    ...own,
    Options: [...(defaults.Options?.filter(isUnset) ?? []), ...(own.Options ?? [])],
    Attributes: { ...defaults.Attributes, ...own.Attributes },
    Exclude: [...(defaults.Exclude ?? []), ...(own.Exclude ?? [])],
  };
}
