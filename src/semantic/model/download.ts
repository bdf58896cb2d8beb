/** Brings a model from huggingface.co into a folder, once. After that nothing asks the network. */
import { createHash, randomUUID } from 'node:crypto';
import { createWriteStream, existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { EnvHttpProxyAgent, fetch } from 'undici';
import * as z from 'zod';
import { messageOf } from '../../core/errors.js';
import { DEFAULT_MODEL, modelFailure } from './model.js';
import { MODEL_FILES } from './model-folder.js';

/** The files of one revision of a model. A file's SHA-256 is absent where the hub gives none. */
interface Manifest {
  readonly revision: string;
  readonly files: Readonly<Record<string, string | undefined>>;
}

const DEFAULT_MANIFEST: Manifest = {
  revision: 'd0638e6c9b1f30388df3fd3187951b547c422883',
  files: {
    [MODEL_FILES.config]: 'de948b0bdc6f356afad7a84b276d8dd7e7fe10fb9add1bb5e610621c28e41ebc',
    [MODEL_FILES.pooling]: '8bc5c9a40814fcf48d2fbe7cfeff4bee6736c3c2a823ba0ce098985c59d12ab7',
    [MODEL_FILES.tokenizerConfig]: '6ed69389e30a8ecabfce2f9ebcdf0c908b34056f24d994340f2f216521c057d5',
    [MODEL_FILES.tokenizer]: '4f2842d568e2724370aec203652a42ac783c7937f8347a1a2cc7506d71f1582f',
    [MODEL_FILES.weights]: 'f3ea88b230492811046145513710e76b4cc8c2ad49e8708da0e7247e548903be',
  },
};

const hubListing = z.object({
  sha: z.string(),
  siblings: z.array(z.object({ rfilename: z.string(), lfs: z.object({ sha256: z.string() }).optional() })),
});

const PARTIAL_SUFFIX = '.partial';
/** A download that began this long ago was killed, and is not that of another process. */
const ABANDONED_MILLISECONDS = 24 * 60 * 60 * 1000;

export interface DownloadProgress {
  readonly file: string;
  readonly bytes: number;
  readonly totalBytes?: number;
}

export interface DownloadOptions {
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: DownloadProgress) => void;
}

class Hub {
  readonly #dispatcher = new EnvHttpProxyAgent();
  /** The variable by which the hub's own clients are pointed at a mirror. */
  readonly #origin = (process.env.HF_ENDPOINT ?? 'https://huggingface.co').replace(/\/$/, '');

  constructor(private readonly options: DownloadOptions) {}

  async manifestOf(name: string, revision: string): Promise<Manifest> {
    const response = await this.#get(`api/models/${name}/revision/${revision}?blobs=true`);
    const { sha, siblings } = hubListing.parse(await response.json());
    const checksums = new Map(siblings.map(({ rfilename, lfs }) => [rfilename, lfs?.sha256]));
    const { weights, onnx, ...descriptions } = MODEL_FILES;
    const wanted = [...Object.values(descriptions), checksums.has(weights) ? weights : onnx];
    const files = wanted.filter((file) => checksums.has(file)).map((file) => [file, checksums.get(file)]);
    return { revision: sha, files: Object.fromEntries(files) };
  }

  async download(name: string, { revision, files }: Manifest, folder: string): Promise<void> {
    const { onProgress } = this.options;
    for (const [file, checksum] of Object.entries(files)) {
      const { body, headers } = await this.#get(`${name}/resolve/${revision}/${file}`);
      const totalBytes = Number(headers.get('content-length')) || undefined;
      const hash = createHash('sha256');
      async function* measured() {
        let bytes = 0;
        for await (const chunk of body ?? []) {
          hash.update(chunk);
          bytes += chunk.length;
          onProgress?.({ file, bytes, totalBytes });
          yield chunk;
        }
      }
      await mkdir(dirname(join(folder, file)), { recursive: true });
      await pipeline(measured, createWriteStream(join(folder, file), { flush: true }));
      if (checksum && hash.digest('hex') !== checksum) throw new Error(`${file} has a wrong checksum`);
    }
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }

  async #get(path: string) {
    const url = `${this.#origin}/${path}`;
    const response = await fetch(url, { dispatcher: this.#dispatcher, signal: this.options.signal });
    if (!response.ok) throw new Error(`${url} answered ${response.status}`);
    return response;
  }
}

async function removeAbandoned(modelsFolder: string): Promise<void> {
  for (const name of await readdir(modelsFolder)) {
    const path = join(modelsFolder, name);
    if (!name.endsWith(PARTIAL_SUFFIX)) continue;
    if (Date.now() - (await stat(path)).mtimeMs > ABANDONED_MILLISECONDS) await rm(path, { recursive: true });
  }
}

/**
 * The folder of a model such as `intfloat/e5-small-v2`, or `intfloat/e5-small-v2@REVISION`, inside
 * `modelsFolder`. It appears whole or not at all, and keeps the revision that was first downloaded.
 */
export async function downloadedModel(
  reference: string,
  modelsFolder: string,
  options: DownloadOptions,
): Promise<string> {
  const folder = join(modelsFolder, reference.replaceAll('/', '--'));
  if (existsSync(folder)) return folder;

  const [name, revision = 'main'] = reference.split('@');
  const partial = `${folder}.${randomUUID()}${PARTIAL_SUFFIX}`;
  const hub = new Hub(options);
  try {
    await mkdir(partial, { recursive: true });
    await removeAbandoned(modelsFolder);
    const manifest = reference === DEFAULT_MODEL ? DEFAULT_MANIFEST : await hub.manifestOf(name, revision);
    await hub.download(name, manifest, partial);
    // Another process, such as a server beside the indexer, may have been quicker.
    if (!existsSync(folder)) await rename(partial, folder);
    return folder;
  } catch (error) {
    options.signal?.throwIfAborted();
    const cause = messageOf(error instanceof TypeError ? (error.cause ?? error) : error);
    const remedy =
      'On a machine with no internet, copy the model to a folder and name that in Semantic.Model.';
    throw modelFailure(`Cannot download the model ${reference}: ${cause}. ${remedy}`, error);
  } finally {
    await Promise.all([hub.close(), rm(partial, { recursive: true, force: true })]);
  }
}
