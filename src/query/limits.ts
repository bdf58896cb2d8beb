import { YserverError } from '../core/errors.js';

const QUERY_LIMITS = {
  characters: { max: 4096, code: 'query-too-long', unit: 'characters' },
  words: { max: 1024, code: 'query-too-complex', unit: 'words' },
  prefixes: { max: 32, code: 'query-too-complex', unit: 'words that end in * or begin with it' },
  stars: { max: 99, code: 'query-too-complex', unit: 'stars in one phrase' },
  brackets: { max: 32, code: 'query-too-deep', unit: 'levels of brackets' },
  distances: { max: 32, code: 'query-too-complex', unit: 'sentence and distance operators' },
} as const;

export const MAX_QUERY_LENGTH = QUERY_LIMITS.characters.max;

export function checkLimit(name: keyof typeof QUERY_LIMITS, count: number): void {
  const { max, code, unit } = QUERY_LIMITS[name];
  if (count <= max) return;
  throw new YserverError('usage', code, `The query has more than ${max} ${unit}, which is the limit.`);
}
