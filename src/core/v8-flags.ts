/** Newer versions of Node have another compiler, and other flags. */
export const HAS_SLOW_OPTIMISER = process.versions.node.startsWith('20.');

/**
 * Node 20 has only a slow optimising compiler, which takes a third of the processor in a short run. These put it
 * off and give it less to do, which costs a long run nothing.
 */
export const LATE_OPTIMISATION_FLAGS = HAS_SLOW_OPTIMISER
  ? [
      '--interrupt-budget=300000',
      '--max-inlined-bytecode-size=120',
      '--max-inlined-bytecode-size-cumulative=200',
      '--no-turbo-loop-peeling',
      '--wasm-tiering-budget=20000000',
    ]
  : [];
