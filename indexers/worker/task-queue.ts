import { isOnDisk, type Task } from './thread.js';

/** A first-in, first-out queue that takes constant time a task. */
export class TaskQueue {
  #incoming: Task[] = [];
  #outgoing: Task[] = [];
  cost = 0;
  /** The cost of the tasks that hold their content in memory. */
  heldBytes = 0;

  get length(): number {
    return this.#incoming.length + this.#outgoing.length;
  }

  push(task: Task): void {
    this.#incoming.push(task);
    this.cost += task.cost;
    this.heldBytes += heldBytesOf(task);
  }

  /** The first tasks, until their cost reaches `limit`. */
  take(limit: number): Task[] {
    const tasks: Task[] = [];
    for (const costBefore = this.cost; this.length > 0 && costBefore - this.cost < limit; ) {
      if (this.#outgoing.length === 0) this.#outgoing = this.#incoming.splice(0).reverse();
      const task = this.#outgoing.pop() as Task;
      this.cost -= task.cost;
      this.heldBytes -= heldBytesOf(task);
      tasks.push(task);
    }
    return tasks;
  }
}

function heldBytesOf({ job, cost }: Task): number {
  return isOnDisk(job) ? 0 : cost;
}
