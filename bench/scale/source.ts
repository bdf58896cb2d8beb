/** A `Source` module that generates a site, so that millions of pages need no disk. */
import { existsSync, readFileSync } from 'node:fs';
import { PageGenerator } from './generator.js';

interface Settings {
  readonly pages: string;
  /** A file that holds, as JSON, how often each edited page has been edited. */
  readonly edits: string;
}

function* numbersBelow(count: number): Iterable<number> {
  for (let number = 0; number < count; number++) yield number;
}

export default function* scan(settings: Settings, { ids }: { ids?: readonly string[] }) {
  const pages = Number(settings.pages);
  const edits: Record<number, number> = existsSync(settings.edits)
    ? JSON.parse(readFileSync(settings.edits, 'utf8'))
    : {};
  const generator = new PageGenerator();
  for (const id of ids?.map(Number) ?? numbersBelow(pages)) {
    const version = edits[id] ?? 0;
    const read = () => ({ bytes: Buffer.from(generator.page(id, version, pages)), contentType: 'text/html' });
    yield { id, version, read };
  }
}
