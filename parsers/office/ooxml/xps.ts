// XPS and OpenXPS. Like a PDF, a page is runs of glyphs at positions, so the two share their layout.
import { posix } from 'node:path';
import { corrupt } from '../../failures.js';
import type { Parser } from '../../parser.js';
import { TextBuilder } from '../../text-builder.js';
import { findElements, walkXml, type XmlAttributes } from '../../xml/walk.js';
import { type Page, writePages } from '../layout/pages.js';
import { groupParagraphs } from '../layout/paragraphs.js';
import { inReadingOrder, type Line, WIDEST_WORD_GAP } from '../layout/reading-order.js';
import { OfficePackage } from './package.js';

/** In font sizes. Only the font knows the width of a glyph that the page gives none for. */
const USUAL_WIDTH = 0.5;
const WIDTH_DOUBT = 0.08;
const NARROWEST_SPACE = 0.2;
const SAME_BASELINE = 0.3;

/** Scale and shift, across and down. Turned text is rare, and is read in the order of its drawing. */
interface Transform {
  readonly scaleX: number;
  readonly scaleY: number;
  readonly x: number;
  readonly y: number;
}

interface GlyphRun extends Line {
  /** How far its real end may lie from `right`. */
  readonly doubt: number;
}

export const parseXps: Parser = async (bytes, context) => {
  const office = await OfficePackage.open(bytes, context);
  const [sequence] = await office.related('', 'fixedrepresentation');
  if (sequence === undefined) throw corrupt('it has no list of pages');
  const pages: Page[] = [];
  for (const document of await sourcesIn(office, sequence, 'DocumentReference')) {
    for (const path of await sourcesIn(office, document, 'PageContent')) {
      const lines = inReadingOrder(joinRuns(readRuns(await office.require(path))));
      pages.push({ number: pages.length + 1, paragraphs: groupParagraphs(lines), remarks: [] });
    }
  }
  const builder = new TextBuilder(context.limits.textLength);
  writePages(pages, builder);
  return { ...builder.finish(), ...(await office.metadata()) };
};

async function sourcesIn(office: OfficePackage, part: string, element: string): Promise<string[]> {
  const references = findElements(await office.require(part), element);
  return references.map(({ Source = '' }) => posix.resolve('/', posix.dirname(part), Source).slice(1));
}

function readRuns(page: Buffer): GlyphRun[] {
  const runs: GlyphRun[] = [];
  const transforms: Transform[] = [{ scaleX: 1, scaleY: 1, x: 0, y: 0 }];
  walkXml(page, {
    withAttributes: new Set(['Canvas', 'Glyphs']),
    open(name, attributes) {
      if (name !== 'Canvas' && name !== 'Glyphs') return;
      const transform = compose(transforms[transforms.length - 1], attributes.RenderTransform);
      if (name === 'Canvas') transforms.push(transform);
      else if (attributes.UnicodeString) runs.push(measure(attributes, transform));
    },
    close(name) {
      if (name === 'Canvas') transforms.pop();
    },
  });
  return runs;
}

function compose(outer: Transform, matrix = ''): Transform {
  const [scaleX, , , scaleY, x, y] = matrix.split(',').map(Number);
  if (!scaleX || !scaleY || !Number.isFinite(x + y)) return outer;
  return {
    scaleX: outer.scaleX * scaleX,
    scaleY: outer.scaleY * scaleY,
    x: outer.x + outer.scaleX * x,
    y: outer.y + outer.scaleY * y,
  };
}

function measure(glyphs: XmlAttributes, { scaleX, scaleY, x, y }: Transform): GlyphRun {
  // An empty pair of braces escapes a text that begins with one.
  const text = glyphs.UnicodeString.replace(/^\{\}/, '');
  const fontSize = Math.abs(Number(glyphs.FontRenderingEmSize) * scaleY) || 1;
  // Each glyph is "index,width", and a width is in hundredths of the font size.
  const widths = (glyphs.Indices ?? '')
    .split(';')
    .map((glyph) => Number.parseFloat(glyph.split(',')[1]) / 100);
  const known = widths.filter((width) => Number.isFinite(width));
  const unknown = Math.max(text.length - known.length, 0);
  const left = x + scaleX * Number(glyphs.OriginX);
  return {
    text,
    left,
    right: left + fontSize * known.reduce((sum, width) => sum + width, unknown * USUAL_WIDTH),
    baseline: -(y + scaleY * Number(glyphs.OriginY)),
    fontSize,
    isLevel: true,
    doubt: unknown * WIDTH_DOUBT * fontSize,
  };
}

/** A new run starts wherever the font or the colour changes, also in the middle of a word. */
function joinRuns(runs: readonly GlyphRun[]): Line[] {
  const lines: GlyphRun[] = [];
  for (const run of runs) {
    const last = lines.at(-1);
    const isBeside = last && Math.abs(last.baseline - run.baseline) < SAME_BASELINE * run.fontSize;
    const gap =
      isBeside && run.left > last.left ? (run.left - last.right - last.doubt) / run.fontSize : Infinity;
    if (!last || gap > WIDEST_WORD_GAP) {
      lines.push(run);
      continue;
    }
    const text = last.text + (gap > NARROWEST_SPACE ? ' ' : '') + run.text;
    lines[lines.length - 1] = { ...last, text, right: run.right, doubt: run.doubt };
  }
  return lines.map((line) => ({ ...line, text: line.text.trim() })).filter(({ text }) => text !== '');
}
