import { decodeText } from '../decode.js';
import type { Parser } from '../parser.js';
import { extractHtml } from './extract.js';

export const parsePage: Parser = async (bytes, { charset: given, content, remove, layout, limits }) => {
  const { text: source, charset } = decodeText(bytes, { charset: given, markup: true });
  if (content.length === 0 && remove.length === 0) {
    return Object.assign(extractHtml(source, limits, { withoutBoilerplate: true, layout }), { charset });
  }

  const { applySelectors } = await import('./selectors.js');
  const { html, hasContent } = applySelectors(source, content, remove);
  const page = extractHtml(html, limits, hasContent ? {} : { withoutBoilerplate: true, layout });
  const isMissed = content.length > 0 && !hasContent;
  const warnings = isMissed ? ['Content matches nothing in it, so the whole page was read'] : [];
  return { ...page, charset, warnings: [...(page.warnings ?? []), ...warnings] };
};
