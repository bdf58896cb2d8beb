/** Ids of URLs. They lie close together, so a byte each takes a twentieth of what a `Set` would. */
export class IdSet {
  #flags = new Uint8Array();

  add(id: number): void {
    if (id >= this.#flags.length) {
      const larger = new Uint8Array(2 * (id + 1));
      larger.set(this.#flags);
      this.#flags = larger;
    }
    this.#flags[id] = 1;
  }

  has(id: number): boolean {
    return this.#flags[id] === 1;
  }

  /** In ascending order. */
  *[Symbol.iterator](): Iterator<number> {
    for (let id = this.#flags.indexOf(1); id >= 0; id = this.#flags.indexOf(1, id + 1)) yield id;
  }
}
