import type { SingleBar } from 'cli-progress';
import type { Progress } from '../../indexers/report.js';
import { log } from './output.js';

const LOG_MILLISECONDS = 10_000;

const PHASE_NAMES: Record<Progress['phase'], string> = {
  reading: 'Reading',
  finishing: 'Finishing',
  downloading: 'Downloading the model, in MB',
  embedding: 'Embedding',
};

export interface ProgressDisplay {
  show(progress: Progress): void;
  /** Takes it off the screen. `show` brings it back. */
  clear(): void;
}

/** A bar on a terminal, and in a log a line now and then. */
export async function openProgressDisplay(): Promise<ProgressDisplay> {
  return process.stderr.isTTY ? openBar() : openLines();
}

async function openBar(): Promise<ProgressDisplay> {
  const { SingleBar, Presets } = (await import('cli-progress')).default;
  const format = '{phase} {bar} {value} of {total}, {failed} failed, {duration_formatted}';
  let bar: SingleBar | undefined;
  return {
    show({ phase, done, total, failed }) {
      const payload = { phase: PHASE_NAMES[phase], failed };
      if (!bar) {
        bar = new SingleBar(
          { format, barsize: 30, clearOnComplete: true, linewrap: true },
          Presets.shades_classic,
        );
        bar.start(Math.max(total, 1), done, payload);
      }
      bar.setTotal(Math.max(total, 1));
      bar.update(done, payload);
    },
    clear() {
      bar?.stop();
      bar = undefined;
    },
  };
}

function openLines(): ProgressDisplay {
  let lastLine: number | undefined;
  return {
    show({ phase, done, total, failed }) {
      lastLine ??= performance.now();
      if (performance.now() - lastLine < LOG_MILLISECONDS) return;
      lastLine = performance.now();
      log(`${PHASE_NAMES[phase]}: ${done} of ${total} done, ${failed} failed`);
    },
    clear() {
      lastLine = undefined;
    },
  };
}
