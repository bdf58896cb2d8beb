/** `/open` leads where the title of a result does, or to a heading, for scripts that know only the URL. */
import type { FastifyReply } from 'fastify';
import { fragmentOf } from '../../search/results/present.js';
import type { MarkedDocument } from '../../search/types.js';
import { documentParameters } from '../api/schemas.js';
import { noSuchDocument } from '../errors.js';
import { readParameters, singleValue } from '../parameters.js';
import type { Services } from '../services.js';
import { Frame } from './frame.js';
import { opensAsText, originalHref, storedTextHref } from './result-view.js';
import { placesAt } from './stored-text.js';

const openParameters = documentParameters.extend({
  heading: singleValue().optional(),
  from: singleValue().optional(),
});

function startOfHeading({ text, title, headings }: MarkedDocument, heading?: string): number | undefined {
  return heading === title ? undefined : headings.find((span) => text.slice(...span) === heading)?.[0];
}

/** Browsers scroll to the text that such a fragment names. */
function textFragment(text: string): string {
  return `:~:text=${encodeURIComponent(text.toWellFormed()).replaceAll('-', '%2D')}`;
}

export async function redirectToDocument(reply: FastifyReply, { searcher, setup }: Services) {
  const { query, visitor } = reply.request;
  const { url, text, at, heading, from } = readParameters(openParameters, query);
  const indexed = await searcher.findIndexed(url, visitor);
  if (indexed === undefined) throw noSuchDocument();
  if (indexed.link) return reply.redirect(indexed.link);

  const frame = new Frame(reply.request, setup);
  const original = originalHref(indexed.url, frame);
  const isText = opensAsText(indexed);
  const copy = isText || heading ? await searcher.markedDocument(url, '', visitor) : undefined;
  if (!copy) return reply.redirect(original);
  const start = startOfHeading(copy, heading);
  const stored = storedTextHref({ url, text, from, at: start ?? at }, frame);
  if (isText) return reply.redirect(stored);
  if (start === undefined || !heading) return reply.redirect(original);

  if (copy.mime.includes('html')) {
    return reply.redirect(original + (original.includes('#') ? '' : '#') + textFragment(heading));
  }
  // No link opens an office document at a heading, but its stored copy does.
  const fragment = fragmentOf(copy, placesAt(copy, start));
  return reply.redirect(fragment ? original + fragment : stored);
}
