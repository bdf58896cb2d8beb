import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  END,
  MAX_OCCURRENCES,
  PostingsCursor,
  PostingsWriter,
} from '../../../src/engine/embedded/segment/postings.js';
import { FileReader, PageCache } from '../../../src/engine/embedded/storage/file-reader.js';
import { FileWriter } from '../../../src/engine/embedded/storage/file-writer.js';
import { tempFolder } from '../../support/folders.js';

const posting = fc.record({
  gap: fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 100_000 })),
  textCount: fc.oneof(fc.nat(3), fc.nat(MAX_OCCURRENCES)),
  otherCounts: fc.oneof(fc.constant(0), fc.nat(2 ** 28 - 1)),
});

test('a cursor finds what was written, at any width and any place in a page', () => {
  const folder = tempFolder();
  let files = 0;
  const lists = fc.array(posting, { minLength: 1, maxLength: 700, size: 'max' });
  const property = fc.property(lists, fc.nat(9000), fc.array(fc.nat(700)), (postings, offset, stops) => {
    const output = new FileWriter(join(folder, `${files++}`));
    output.output.copy(new Uint8Array(offset));
    const writer = new PostingsWriter();
    let last = -1;
    const written = postings.map(({ gap, textCount, otherCounts }) => {
      last += gap;
      writer.add(last, textCount, otherCounts, 1);
      return [last, textCount, otherCounts];
    });
    writer.endTerm(output.output);
    const term = {
      offset,
      length: output.offset - offset,
      positionsOffset: 0,
      documentFrequency: written.length,
    };
    output.finish({});

    const file = new FileReader(output.path, new PageCache(1));
    const read = (cursor) => [cursor.document, cursor.textCount(), cursor.otherCounts()];
    const walker = new PostingsCursor(file, term);
    const walked = [];
    for (walker.seek(0); walker.document !== END; walker.advance()) walked.push(read(walker));
    expect(walked).toEqual(written);
    expect(walker.advance()).toBe(END);

    const seeker = new PostingsCursor(file, term);
    for (const stop of stops.filter((each) => each < written.length).sort((a, b) => a - b)) {
      seeker.seek(stop === 0 ? 0 : written[stop - 1][0] + 1);
      expect(read(seeker)).toEqual(written[stop]);
    }
    expect(seeker.seek(last + 1)).toBe(END);
    file.close();
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
