import { isSecretHeader } from '../config.js';
import type { Section } from './section.js';
import type { Translation } from './translation.js';
import { compact, numberOf, textOf, urlOf, type Written } from './values.js';

/** The original's manual gives `Delay` no unit. Each size of number makes sense in only one. */
const DELAY_UNITS = [
  { from: 10_000, name: 'microseconds', perSecond: 1_000_000 },
  { from: 100, name: 'milliseconds', perSecond: 1000 },
  { from: 0, name: 'seconds', perSecond: 1 },
];

function delayOf(section: Section, translation: Translation): number | undefined {
  const directive = translation.directive(section, 'Delay');
  const amount = numberOf(directive, translation);
  const unit = DELAY_UNITS.find(({ from }) => amount !== undefined && amount >= from);
  if (!directive || amount === undefined || !unit) return undefined;
  const seconds = amount / unit.perSecond;
  const reading = `Delay ${amount} was read as ${unit.name}, since its unit is not known`;
  translation.note(directive, `${reading}: the pause between requests is now ${seconds} s`);
  return seconds;
}

function proxyUrlOf(section: Section, setName: string, translation: Translation): string | undefined {
  const directive = translation.directive(section, 'ProxyUrl');
  if (!directive) return undefined;
  const hide = () =>
    translation.secret(directive, [setName, 'proxy password'], 'its password, percent-encoded');
  return urlOf(directive.value).replace(/^(\w+:\/\/[^:@]*:).*@/, (_, start) => `${start}${hide()}@`);
}

function authorizationOf(section: Section, setName: string, translation: Translation): Written | undefined {
  const password = translation.directive(section, 'UserPassword');
  return compact({
    UserName: textOf(translation.directive(section, 'UserName')),
    UserPassword: password && translation.secret(password, [setName, 'password']),
  });
}

function headersOf(section: Section, setName: string, translation: Translation): Written {
  const headers = translation.sections(section, 'Headers').flatMap((block) => translation.directives(block));
  return Object.fromEntries(
    headers.map((header) => [
      header.name,
      isSecretHeader(header.name) ? translation.secret(header, [setName, header.name]) : textOf(header),
    ]),
  );
}

export function translateHttpOptions(section: Section, translation: Translation, setName = 'site'): Written {
  const authorization = translation.sections(section, 'Authorization').at(-1);
  const options = compact({
    Timeout: numberOf(translation.directive(section, 'Timeout'), translation) || undefined,
    Delay: delayOf(section, translation),
    ProxyUrl: proxyUrlOf(section, setName, translation),
    Authorization: authorization && authorizationOf(authorization, setName, translation),
    Headers: headersOf(section, setName, translation),
  });
  return options ?? {};
}
