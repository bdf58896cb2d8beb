import type { Extraction } from '../document.js';
import { toAttributes, toTime } from '../properties.js';
import { walkXml } from '../xml/walk.js';

export type Metadata = Pick<Extraction, 'title' | 'description' | 'modified' | 'attributes'>;

/** What office programs show as a file's properties. */
export interface Properties {
  readonly title?: string;
  readonly subject?: string;
  readonly comments?: string;
  readonly author?: string | readonly string[];
  readonly keywords?: string | readonly string[];
  readonly created?: string | Date;
  readonly modified?: string | Date;
}

export function toMetadata(properties: Properties): Metadata {
  const keywords = [properties.keywords ?? []].flat().flatMap((list) => list.split(/[,;]/));
  return {
    title: properties.title,
    description: properties.subject || properties.comments,
    modified: toTime(properties.modified) ?? toTime(properties.created),
    attributes: toAttributes({ author: properties.author, keywords }),
  };
}

/** The texts of the elements inside `container`, by name. */
export function readXmlFields(bytes: Buffer | undefined, container: string): Map<string, string[]> {
  const fields = new Map<string, string[]>();
  if (!bytes) return fields;
  let isInside = false;
  let value = '';
  walkXml(bytes, {
    withAttributes: new Set(),
    open(name) {
      isInside ||= name === container;
      value = '';
    },
    text(text) {
      value += text;
    },
    close(name) {
      isInside &&= name !== container;
      if (!isInside || value.trim() === '') return;
      const values = fields.get(name) ?? [];
      values.push(value.trim());
      fields.set(name, values);
      value = '';
    },
  });
  return fields;
}

/** OOXML, OpenDocument and EPUB all use Dublin Core, each with a few names of its own. */
export function dublinCoreMetadata(fields: ReadonlyMap<string, readonly string[]>): Metadata {
  const first = (name: string) => fields.get(name)?.[0];
  return toMetadata({
    title: first('title'),
    subject: first('subject'),
    comments: first('description'),
    author: fields.get('initial-creator') ?? fields.get('creator'),
    keywords: fields.get('keywords') ?? fields.get('keyword'),
    created: first('created') ?? first('creation-date'),
    modified: first('modified') ?? first('date'),
  });
}
