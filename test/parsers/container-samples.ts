// Archives and mail, built in memory. Those in test/fixtures/archives were made by 7-Zip and GNU tar.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { crc32 } from 'node:zlib';
import iconv from 'iconv-lite';
import { numbers, wide } from './office/samples.js';

export function archive(name: string) {
  return readFileSync(new URL(`../fixtures/archives/${name}`, import.meta.url));
}

/** A real mailbox, which the PST library comes with. */
export const PST_PATH = createRequire(import.meta.url).resolve('pst-extractor/example/testdata/enron.pst');

/** RAR 4, with its members stored as they are. */
export function rar(files: Record<string, string>, flags = 0) {
  function block(type: number, blockFlags: number, ...fields: Buffer[]) {
    const body = Buffer.concat(fields);
    const header = Buffer.concat([numbers(1, type), numbers(2, blockFlags, body.length + 7), body]);
    return Buffer.concat([numbers(2, crc32(header) & 0xffff), header]);
  }
  const members = Object.entries(files).flatMap(([name, text]) => {
    const data = Buffer.from(text);
    const sizes = numbers(4, data.length, data.length);
    const facts = [
      numbers(1, 2),
      numbers(4, crc32(data), 0),
      numbers(1, 20, 0x30),
      numbers(2, name.length),
      numbers(4, 0x20),
    ];
    return [block(0x74, 0x8000, sizes, ...facts, Buffer.from(name)), data];
  });
  return Buffer.concat([Buffer.from('Rar!\x1a\x07\0'), block(0x73, flags, Buffer.alloc(6)), ...members]);
}

function attribute(level: number, id: number, ...fields: Buffer[]) {
  const data = Buffer.concat(fields);
  return Buffer.concat([numbers(1, level), numbers(2, id, 0), numbers(4, data.length), data, numbers(2, 0)]);
}

function property(type: number, id: number, value: Buffer) {
  return Buffer.concat([
    numbers(2, type, id),
    numbers(4, 1, value.length),
    value,
    Buffer.alloc(-value.length & 3),
  ]);
}

export const TNEF = Buffer.concat([
  numbers(4, 0x223e9f78),
  numbers(2, 1),
  attribute(1, 0x9007, numbers(4, 1251, 0)),
  attribute(1, 0x8004, iconv.encode('Смета\0', 'windows-1251')),
  attribute(1, 0x9003, numbers(4, 1), property(0x102, 0x1013, Buffer.from('<p>See the file'))),
  attribute(2, 0x9002, Buffer.alloc(14)),
  attribute(2, 0x8010, Buffer.from('SMETA~1.TXT\0')),
  attribute(2, 0x800f, Buffer.from('Paint and brushes')),
  attribute(2, 0x9005, numbers(4, 1), property(0x1f, 0x3707, wide('Смета на ремонт.txt\0'))),
]);

export function mboxMessage(subject: string, body: string, headers = '') {
  const start = 'From anna@example.test Mon May  4 13:00:00 2026';
  return `${start}\nFrom: Anna <anna@example.test>\nDate: 4 May 2026 13:00 +0300\n${headers}Subject: ${subject}\n\n${body}\n\n`;
}
