import { pathToFileURL } from 'node:url';
import type { Tinypool } from 'tinypool';
import { packageFile } from '../../core/package.js';
import type { Tasks } from './background-tasks.js';

async function startThread(): Promise<Tinypool> {
  const { Tinypool } = await import('tinypool');
  const filename = pathToFileURL(packageFile('dist/src/http/admin/background-tasks.js')).href;
  return new Tinypool({ filename, minThreads: 1, maxThreads: 1, execArgv: [] });
}

/** SQLite blocks its thread. So the query log and the admin's reports get one of their own. */
export class Background {
  private thread?: Promise<Tinypool>;

  async run<Name extends keyof Tasks>(
    name: Name,
    ...inputs: Parameters<Tasks[Name]>
  ): Promise<Awaited<ReturnType<Tasks[Name]>>> {
    this.thread ??= startThread();
    return (await this.thread).run({ name, inputs });
  }

  async close(): Promise<void> {
    if (this.thread === undefined) return;
    // Tasks run in order, so none is left after this one. Ending a thread inside SQLite aborts the process.
    await this.run('close');
    await (await this.thread).destroy();
  }
}
