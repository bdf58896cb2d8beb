/** A shorter rush is over before a new thread could help. */
const SUSTAINED_MILLISECONDS = 400;

/** Tells a lasting queue from a burst. It rises for as long as searches wait, and falls while none does. */
export class Pressure {
  private milliseconds = 0;
  private notedAt = 0;
  private isQueueing = false;

  get isSustained(): boolean {
    return this.milliseconds >= SUSTAINED_MILLISECONDS;
  }

  /** Call it whenever a search comes or goes. */
  note(isQueueing: boolean, now = performance.now()): void {
    const elapsed = now - this.notedAt;
    this.milliseconds = Math.max(0, this.milliseconds + (this.isQueueing ? elapsed : -elapsed));
    this.notedAt = now;
    this.isQueueing = isQueueing;
  }

  reset(): void {
    this.milliseconds = 0;
  }
}
