import { type ChildProcess, fork } from 'node:child_process';
import { rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { MEGABYTE } from '../../src/core/limits.js';
import { packageFile } from '../../src/core/package.js';
import { LATE_OPTIMISATION_FLAGS } from '../../src/core/v8-flags.js';
import { describeSize } from '../bytes.js';
import { ProcessDiedError } from '../document.js';
import type { ParseLimits } from '../settings.js';
import { HAS_PROCESS_GROUPS, killGroup } from './kill-group.js';
import { LAST_WORDS, type ParserReply, type ParserSetup, type ParserTask } from './protocol.js';
import { newScratchPath, SCRATCH_VARIABLE } from './scratch.js';

/** Of the memory limit, so that garbage is collected before it counts against a document. */
const HEAP_SHARE = 0.75;
const KEPT_STDERR_LENGTH = 16_384;
/** How long to wait for a dead child's last words, if something that it started holds its stderr. */
const STDERR_GRACE_MS = 1000;

/** One child process, from its start to its death. While idle, it does not keep its parent alive. */
export class ChildHandle {
  isAlive = true;
  private readonly child: ChildProcess;
  private readonly death: Promise<ProcessDiedError>;
  private pending: { resolve(reply: ParserReply): void; reject(error: Error): void } | undefined;
  private stderr = '';

  constructor(private readonly limits: ParseLimits) {
    const scratchFolder = newScratchPath();
    this.child = fork(packageFile('dist/parsers/isolation/child.js'), [String(process.pid)], {
      execArgv: [
        '--expose-gc',
        ...LATE_OPTIMISATION_FLAGS,
        `--max-old-space-size=${Math.ceil((limits.parseMemory * HEAP_SHARE) / MEGABYTE)}`,
      ],
      env: { ...process.env, [SCRATCH_VARIABLE]: scratchFolder },
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      detached: HAS_PROCESS_GROUPS,
    });
    this.child.on('message', (reply: ParserReply) => this.pending?.resolve(reply));
    this.child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      this.stderr = (this.stderr + text).slice(-KEPT_STDERR_LENGTH);
    });
    this.child.on('exit', () => {
      this.kill();
      setTimeout(() => this.child.stderr?.destroy(), STDERR_GRACE_MS).unref();
    });
    this.death = new Promise((resolve) => {
      this.child.on('error', (error) => resolve(new ProcessDiedError('crashed', error.message)));
      this.child.on('close', (status, signal) => resolve(this.causeOfDeath(status, signal)));
    });
    void this.death.then((cause) => {
      this.kill();
      this.pending?.reject(cause);
      rmSync(scratchFolder, { recursive: true, force: true });
    });
  }

  /** One message at a time. Rejects with a `ProcessDiedError` if the child dies before it answers. */
  async send(message: ParserSetup | ParserTask): Promise<ParserReply> {
    this.holdParent(true);
    try {
      return await new Promise<ParserReply>((resolve, reject) => {
        this.pending = { resolve, reject };
        // A message fails only when the child is dying, and then its death is the error to report.
        this.child.send(message, () => {});
      });
    } finally {
      this.pending = undefined;
      this.stderr = '';
      if (this.isAlive) this.holdParent(false);
    }
  }

  async stop(): Promise<void> {
    this.kill();
    this.holdParent(true);
    await this.death;
  }

  private kill(): void {
    if (this.isAlive && this.child.pid !== undefined) killGroup(this.child.pid);
    this.isAlive = false;
  }

  private holdParent(isHeld: boolean): void {
    for (const handle of [this.child, this.child.channel, this.child.stderr as Socket | null]) {
      if (isHeld) handle?.ref();
      else handle?.unref();
    }
  }

  private causeOfDeath(status: number | null, signal: string | null): ProcessDiedError {
    const { parseTime, parseMemory } = this.limits;
    if (this.stderr.includes(LAST_WORDS.timeout)) {
      return new ProcessDiedError('timeout', `reading it took more than ${parseTime} s (Limits.ParseTime)`);
    }
    if (this.stderr.includes(LAST_WORDS.memory) || /FATAL ERROR.*(?:out of memory|OOM)/.test(this.stderr)) {
      const reason = `reading it took more than ${describeSize(parseMemory)} of memory (Limits.ParseMemory)`;
      return new ProcessDiedError('out-of-memory', reason);
    }
    const error = /^\w*Error\b.*/m.exec(this.stderr)?.[0];
    return new ProcessDiedError(
      'crashed',
      `its parser crashed: ${error ?? signal ?? `exit status ${status}`}`,
    );
  }
}
