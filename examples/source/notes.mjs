import { readFile } from 'node:fs/promises';

/** Yields every note of one team. A note that it no longer yields leaves the index. */
export async function* scan({ team }, { signal }) {
  const notes = JSON.parse(await readFile(new URL('notes.json', import.meta.url), { signal }));
  for (const note of notes.filter((note) => note.team === team)) {
    yield {
      id: note.number,
      title: note.subject,
      text: note.body,
      url: `https://notes.example.com/${note.number}`,
      modified: note.changed,
      attributes: { author: note.author },
      ...(note.isPrivate && { access: [team] }),
    };
  }
}
