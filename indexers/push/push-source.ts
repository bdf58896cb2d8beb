import type { Area, Config } from '../../config/config.js';
import { COMMAS, splitList, text } from '../../config/schema/values.js';
import { defineSource } from '../source.js';
import { webPrefix } from '../web/web-source.js';

/** Documents that programs send, and that the inbox keeps. */
export const pushSource = defineSource({
  name: 'push',
  keys: {
    PushPrefix: webPrefix.optional().describe('Index the documents that programs push under this prefix.'),
    Writers: splitList(text, COMMAS).optional().describe('The groups that may push.'),
  },
  rootsOf({ pushPrefix, writers = [] }, { refuse }) {
    if (!pushPrefix) return [];
    if (writers.length === 0) refuse('PushPrefix', 'needs Writers: the groups that may push');
    return [{ prefix: pushPrefix, options: { writers } }];
  },
  howRead: 'filled by pushes',
  // Its text must never pass to a crawled area that comes to cover its URLs.
  signsIn: () => true,
  hasOwnRights: () => true,
  isLive: true,
  scan: async (sinks) => (await import('./inbox-reader.js')).readInbox(sinks),
});

export function pushAreasOf({ areas }: Config): Area[] {
  return areas.filter(({ source }) => source === pushSource.name);
}

/** Undefined for an area that takes no pushes. */
export function writersOf({ source, sourceOptions }: Area): readonly string[] | undefined {
  return source === pushSource.name ? (sourceOptions as { writers: string[] }).writers : undefined;
}
