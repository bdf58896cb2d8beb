import { EventEmitter } from 'node:events';

/**
 * For `vi.mock('node:worker_threads')`: the indexer's worker runs the same code on the test's own thread.
 * Starting a thread for each run would take ten times as long as all the rest of a sequence.
 */
export async function withInProcessWorker(importOriginal) {
  const real = await importOriginal();

  class InProcessWorker extends EventEmitter {
    readonly #channel = new real.MessageChannel();

    constructor(workerData) {
      super();
      const { port1, port2 } = this.#channel;
      port1.on('message', (reply) => this.emit('message', reply));
      void import('../../../indexers/worker/job-runner.js')
        .then(({ answerRequests }) => answerRequests(port2, workerData))
        .then(() => {
          port1.close();
          this.emit('exit');
        });
    }

    postMessage(request): void {
      this.#channel.port1.postMessage(request);
    }
  }

  function Worker(file, options) {
    const isIndexer = /indexers.worker.main/.test(String(file));
    return isIndexer ? new InProcessWorker(options.workerData) : new real.Worker(file, options);
  }
  return { ...real, Worker };
}
