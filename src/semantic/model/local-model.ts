/** A model on this machine. It runs in a child process, so it blocks no search, and its crash costs no more than it. */
import { pathToFileURL } from 'node:url';
import { Tinypool } from 'tinypool';
import { messageOf } from '../../core/errors.js';
import { packageFile } from '../../core/package.js';
import type { InferenceTask } from './inference.js';
import { type EmbeddingModel, inputOf, modelFailure, type RolePrefixes, type TextRole } from './model.js';
import { stampOfFolder } from './model-folder.js';

export class LocalModel implements EmbeddingModel {
  readonly #pool = new Tinypool({
    filename: pathToFileURL(packageFile('dist/src/semantic/model/inference.js')).href,
    runtime: 'child_process',
    serialization: 'advanced',
    minThreads: 1,
    maxThreads: 1,
    env: { ORT_DISABLE_TELEMETRY: '1' },
  });

  constructor(
    private readonly folder: string,
    private readonly prefixes: RolePrefixes,
    private readonly threads: number,
  ) {
    // A child that dies while idle is replaced by the pool. One that dies at work fails its task.
    this.#pool.on('error', () => {});
  }

  get stamp(): string {
    return stampOfFolder(this.folder);
  }

  /** It takes no signal, since the pool would end the process to obey it, and a task is short. */
  async embed(texts: readonly string[], role: TextRole): Promise<Float32Array[]> {
    const { folder, threads, prefixes } = this;
    const task: InferenceTask = {
      folder,
      threads,
      texts: texts.map((text) => inputOf(text, role, prefixes)),
    };
    try {
      return await this.#pool.run(task);
    } catch (error) {
      throw modelFailure(`The model in ${folder} failed: ${messageOf(error)}`, error);
    }
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }
}
