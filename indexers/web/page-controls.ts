import type { Attributes } from '../../src/core/document.js';

/** What a page forbids. Each field is absent, or says where the ban stands, for `explain`. */
export interface PageControls {
  noIndex?: string;
  noFollow?: string;
  noArchive?: string;
  noSnippet?: string;
}

const BANS = new Map<string, readonly (keyof PageControls)[]>([
  ['noindex', ['noIndex']],
  ['nofollow', ['noFollow']],
  ['none', ['noIndex', 'noFollow']],
  ['noarchive', ['noArchive']],
  ['nosnippet', ['noSnippet']],
]);

/** In a header, any other word before a colon is the name of a robot. */
const DIRECTIVE_WITH_VALUE = /^(?:max-[\w-]+|unavailable_after)$/;

/**
 * Joins a page's meta tags and its `X-Robots-Tag` headers (one string each); the strictest wins.
 * Tags and headers that name another robot are passed over.
 */
export function pageControls(
  robotName: string,
  metaTags: Attributes,
  headers: readonly string[],
): PageControls {
  const robot = robotName.toLowerCase();
  const controls: PageControls = {};
  const apply = (directives: readonly string[], source: string) => {
    const words = directives.flatMap((directive) => directive.split(/[\s;]+/));
    for (const ban of words.flatMap((word) => BANS.get(word) ?? [])) controls[ban] ??= source;
  };

  for (const name of Object.keys(metaTags)) {
    if (!isAddressed(name.trim().toLowerCase(), robot)) continue;
    for (const content of metaTags[name]) {
      apply(splitDirectives(content), `<meta name="${name}" content="${content}">`);
    }
  }
  for (const header of headers) apply(directivesFor(robot, header), `X-Robots-Tag: ${header}`);
  return controls;
}

function isAddressed(name: string, robot: string): boolean {
  return name === 'robots' || name === robot || (name === 'yandex' && robot.startsWith('yandex'));
}

/** Drops the directives that carry a value: `max-image-preview: none` is not `none`. */
function splitDirectives(content: string): string[] {
  return content
    .toLowerCase()
    .replace(/max-[a-z-]{1,20}\s*:\s*[\w-]+/g, '')
    .split(',');
}

/** A robot's name in a header binds the directives after it, up to the next name. */
function directivesFor(robot: string, header: string): string[] {
  const directives: string[] = [];
  let isOurs = true;
  for (const item of splitDirectives(header)) {
    const [, name, rest] = /^([\w*-]+)\s*:(.*)$/s.exec(item.trim()) ?? [];
    if (name && !DIRECTIVE_WITH_VALUE.test(name)) isOurs = name === '*' || isAddressed(name, robot);
    if (isOurs) directives.push(rest ?? item);
  }
  return directives;
}
