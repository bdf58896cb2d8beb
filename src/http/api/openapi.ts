import { z } from 'zod';
import { VERSION } from '../../core/package.js';
import { logParameters, openedParameters } from '../admin/parameters.js';
import { xmlSearchParameters } from '../yandex-xml/request.js';
import {
  documentResponse,
  errorResponse,
  healthResponse,
  searchResponse,
  suggestResponse,
  whoamiResponse,
} from './response-schemas.js';
import {
  deleteParameters,
  documentParameters,
  fileParameters,
  pictureParameters,
  pushParameters,
  searchParameters,
  suggestParameters,
} from './schemas.js';

const pushedText = z.object({
  title: z.string().optional(),
  text: z.string(),
  modified: z.string().optional(),
  attributes: z.record(z.string(), z.union([z.string(), z.array(z.string())])).optional(),
  access: z
    .array(z.string())
    .optional()
    .describe('The only groups that may see it. An empty list admits no one.'),
});

function json(schema: z.ZodType) {
  const { $schema: _, ...described } = z.toJSONSchema(schema);
  return { 'application/json': { schema: described } };
}

function text(mediaType: string) {
  return { [mediaType]: { schema: { type: 'string' } } };
}

function parametersOf(schema: z.ZodObject) {
  // The output side tells that a value is a number; only the input side tells that it may be left out.
  const { properties = {} } = z.toJSONSchema(schema, { io: 'output' });
  const { required = [] } = z.toJSONSchema(schema, { io: 'input' });
  return Object.entries(properties).map(([name, property]) => {
    const { description, ...described } = property as z.core.JSONSchema.BaseSchema;
    return { name, in: 'query', required: required.includes(name), description, schema: described };
  });
}

function operation(operationId: string, summary: string, content: object, parameters = z.object({})) {
  return {
    operationId,
    summary,
    parameters: parametersOf(parameters),
    responses: {
      200: { description: summary, content },
      default: { description: 'An error', content: json(errorResponse) },
    },
  };
}

export function describeApi(publicUrl: string | undefined) {
  const xml = text('text/xml');
  return {
    openapi: '3.1.0',
    info: { title: 'yserver', version: VERSION },
    servers: [{ url: publicUrl?.replace(/\/$/, '') ?? '.' }],
    security: [{}, { basic: [] }, { bearer: [] }],
    components: {
      securitySchemes: {
        basic: { type: 'http', scheme: 'basic' },
        bearer: { type: 'http', scheme: 'bearer' },
      },
    },
    paths: {
      '/search': {
        get: operation(
          'search',
          'Ranked results',
          json(searchResponse),
          searchParameters.extend(logParameters.shape),
        ),
      },
      '/opened': {
        post: {
          ...operation('opened', 'Tells the query log that a result was opened', {}, openedParameters),
          responses: { 204: { description: 'It is noted' } },
        },
      },
      '/suggest': {
        get: operation('suggest', 'Titles and completions', json(suggestResponse), suggestParameters),
      },
      '/xmlsearch': {
        get: operation('xmlSearch', 'Results in Yandex.XML', xml, xmlSearchParameters),
        post: {
          ...operation('xmlSearchByBody', 'Results in Yandex.XML', xml),
          requestBody: { content: xml },
        },
      },
      '/document': {
        get: operation(
          'document',
          'The stored text, with matches marked',
          { ...text('text/html'), ...json(documentResponse) },
          documentParameters,
        ),
      },
      '/file': { get: operation('file', 'The original of an indexed file', text('*/*'), fileParameters) },
      '/picture': {
        get: operation('picture', 'A page of an indexed PDF', text('image/png'), pictureParameters),
      },
      '/documents': {
        put: {
          ...operation(
            'push',
            'The document is on disk',
            json(z.object({ url: z.string() })),
            pushParameters,
          ),
          requestBody: { content: { ...json(pushedText), ...text('*/*') } },
        },
        delete: operation(
          'delete',
          'The deletion is on disk',
          json(z.object({ url: z.string() })),
          deleteParameters,
        ),
      },
      '/mcp': {
        post: {
          ...operation('mcp', 'The Model Context Protocol', {
            ...json(z.object({})),
            ...text('text/event-stream'),
          }),
          requestBody: { content: json(z.object({})) },
        },
      },
      '/whoami': { get: operation('whoami', 'The caller as the server sees them', json(whoamiResponse)) },
      '/healthz': { get: operation('health', 'The index answers', json(healthResponse)) },
      '/metrics': {
        get: operation('metrics', 'Prometheus metrics, for the group admin', text('text/plain')),
      },
    },
  };
}
