import type { FastifyReply } from 'fastify';
import { noSuchRoute } from '../errors.js';
import { Frame } from '../pages/frame.js';
import { readParameters } from '../parameters.js';
import type { Services } from '../services.js';
import { toCsv } from './csv.js';
import { ADMIN_MESSAGES, type Language } from './messages.js';
import { adminParameters } from './parameters.js';
import type { QueryListName } from './query-store.js';

type Table = (services: Services, language: Language, days: number) => Promise<string>;

function queriesTable(list: QueryListName): Table {
  return async ({ queryLog }, language, days) => {
    const queries = (await queryLog.report(days, Number.MAX_SAFE_INTEGER))?.[list] ?? [];
    const rows = queries.map((row) => [row.text, row.searches, row.misses]);
    return toCsv([ADMIN_MESSAGES[language].columns.queries, ...rows], language);
  };
}

const TABLES = new Map<string, Table>([
  ['queries', queriesTable('top')],
  ['no-results', queriesTable('missed')],
  ['not-opened', queriesTable('unopened')],
  ['failures', ({ background, setup }, language) => background.run('failuresCsv', setup.config, language)],
  [
    'broken-links',
    ({ background, setup }, language) => background.run('brokenLinksCsv', setup.config, language),
  ],
]);

export async function sendCsv(reply: FastifyReply, name: string, services: Services): Promise<FastifyReply> {
  const table = TABLES.get(name);
  if (table === undefined) throw noSuchRoute();
  const { language } = new Frame(reply.request, services.setup).t;
  const csv = await table(services, language, readParameters(adminParameters, reply.request.query).days);
  return reply
    .type('text/csv; charset=utf-8')
    .header('content-disposition', `attachment; filename="${name}.csv"`)
    .send(csv);
}
