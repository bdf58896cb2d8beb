import type * as z from 'zod';
import { DEFAULT_LIMITS, type Limits } from '../../src/core/limits.js';
import { integer, seconds, section, size } from './values.js';

const count = integer(1);
const time = seconds(0.001);

const LIMITS: Record<keyof Limits, [type: z.ZodType<number>, description: string]> = {
  documentSize: [size, 'A file, or a download after decompression.'],
  textLength: [count, 'Characters of text kept from one document.'],
  linksPerPage: [count, 'Links followed from one page.'],
  parseTime: [time, 'Seconds to parse one document.'],
  parseMemory: [size, 'Memory to parse one document.'],
  archiveDepth: [count, 'Archives and attachments inside one another.'],
  archiveMembers: [count, 'Members of one archive.'],
  unpackedSize: [size, 'What one document unpacks to.'],

  urlLength: [count, 'Characters in a URL.'],
  redirects: [count, 'Redirects in a row.'],
  linkDepth: [integer(0), 'Links from a start URL to a page; 0 means no limit.'],
  pathDepth: [count, "Segments in a URL's path."],
  segmentRepeats: [count, 'Times that one path segment or one parameter occurs in a URL.'],
  queryParameters: [count, 'Parameters in a URL.'],
  urlsPerPattern: [count, 'URLs that differ only in numbers or parameter values.'],
  barrenPages: [count, 'Empty calendar pages before the rest counts as a trap; other traps get multiples.'],
  retryAfter: [time, 'Seconds to wait for a host that asks for a pause.'],
  renderTime: [time, 'Seconds for the browser to build one page.'],

  requestsPerSecond: [integer(0), 'HTTP requests from one caller; 0 means no limit.'],
  searchTime: [time, 'Seconds of work for one search or stored copy.'],
};

const keys = Object.entries(LIMITS).map(([name, [type, description]]) => [
  name[0].toUpperCase() + name.slice(1),
  type.default(DEFAULT_LIMITS[name as keyof Limits]).describe(description),
]);

export const limitsSchema = section(Object.fromEntries(keys)).transform((limits) => limits as Limits);
