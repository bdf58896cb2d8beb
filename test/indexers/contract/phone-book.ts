// A whole source, as a developer would add it: this file, and one line in the registry.
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { path } from '../../../config/schema/values.js';
import { defineSource, inTurn } from '../../../indexers/source.js';
import { groupRights } from '../../../src/core/acl.js';
import { messageOf } from '../../../src/core/errors.js';
import { recordPrefix, recordUrl } from '../../../src/core/url.js';

/** Each line of the file is `name;phone`, and maybe `;group`. */
export const phoneBook = defineSource({
  name: 'phone-book',
  keys: { PhoneBook: path.optional() },
  rootsOf({ phoneBook }, { configFolder }) {
    if (!phoneBook) return [];
    return [{ prefix: recordPrefix('phones'), options: { file: resolve(configFolder, phoneBook) } }];
  },
  hasOwnRights: () => true,
  scan: inTurn<{ file: string }>(async (sink) => {
    const book = await readFile(sink.options.file, 'utf8').catch((error) =>
      sink.incomplete(messageOf(error)),
    );
    if (book === undefined) return;
    for (const line of book.split('\n')) {
      const [name, phone, group] = line.split(';');
      const rights = group ? groupRights([group]) : undefined;
      const item = { url: recordUrl(sink.area.prefix, name), version: phone, rights };
      if (sink.needs(item)) sink.add(item, { kind: 'text', title: name, text: `phone ${phone}` });
      await sink.ready();
    }
    await sink.endListing();
  }),
});
