import { existsSync } from 'node:fs';
import * as z from 'zod';
import { resolvePath } from '../paths.js';
import { flag, ONCE_VALID, path, section, webUrl } from './values.js';

const settings = section({
  Model: path
    .optional()
    .describe("A model's name on huggingface.co, or its folder. With Url, the name that the server knows."),
  Url: webUrl.optional().describe('An OpenAI-style embeddings server, in place of a local model.'),
  Token: z.string().optional().describe("The server's API key. Best read from the environment."),
}).refine(({ url, token }) => url || !token, { ...ONCE_VALID, error: 'has a Token but no Url' });

export const semanticSchema = z.union([flag.transform((isOn) => (isOn ? {} : undefined)), settings]);

export interface SemanticOptions {
  /** A local model's folder is an absolute path. Absent for the default model. */
  readonly model?: string;
  readonly url?: string;
  readonly token?: string;
}

/** `OWNER/NAME`, or `OWNER/NAME@REVISION`. */
const NAME_ON_HUB = /^\w[\w.-]*\/\w[\w.-]*(@[\w.-]+)?$/;

/** A local model is a folder, unless it is written as a name on the hub and no such folder lies by the config. */
export function withModelFolder(configFolder: string, options: SemanticOptions): SemanticOptions {
  const { model, url } = options;
  if (url || !model) return options;
  const folder = resolvePath(configFolder, model);
  return NAME_ON_HUB.test(model) && !existsSync(folder) ? options : { ...options, model: folder };
}
