/**
 * What the encoders have in common that are built from the weights which their publishers ship. Building the
 * graph here needs no converted copy of a model, and lets the weights become 8-bit integers on the way.
 *
 * A graph takes one text with no padding, so a text's vector never depends on what is embedded beside it.
 */
import { modelFailure } from './model.js';
import { FUSED, type OnnxGraph } from './onnx-graph.js';
import type { Tensor } from './safetensors.js';

/** Time grows with the square of a text's length, and a passage is well below this. */
export const MAX_TOKENS = 256;
/** Seven bits, not eight: processors without VNNI add pairs of products in 16 bits, which would overflow. */
const MAX_WEIGHT = 63;
const BLOCKS = { size: 128, bits: 8, maxWeight: 127, zeroPoint: 128 };
/** The runtime's code for multiplying in 8-bit integers. */
const INT8_ACCURACY = 4;

export interface NeuralNetwork {
  /** For ONNX Runtime. Its output has one vector for each token. */
  readonly graph: Uint8Array;
  /** In the order of the graph's inputs. */
  inputsOf(tokens: readonly number[]): Tensor[];
}

/** Each run of `length` values gets the scale that makes its largest one `limit`. */
function quantize(values: Float32Array, length: number, limit: number) {
  const integers = new Int8Array(values.length);
  const scales = new Float32Array(values.length / length);
  for (let run = 0; run < scales.length; run++) {
    const [start, end] = [run * length, (run + 1) * length];
    let largest = 0;
    for (let index = start; index < end; index++) largest = Math.max(largest, Math.abs(values[index]));
    const scale = largest / limit || 1;
    for (let index = start; index < end; index++) integers[index] = Math.round(values[index] / scale);
    scales[run] = scale;
  }
  return { integers, scales };
}

function transpose(matrix: Int8Array, rows: number, columns: number): Int8Array {
  const transposed = new Int8Array(matrix.length);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      transposed[column * rows + row] = matrix[row * columns + column];
    }
  }
  return transposed;
}

/** Multiplies each token's vector by a matrix of outputs × inputs. */
export function dense(graph: OnnxGraph, input: string, matrix: Tensor, bias?: Tensor): string {
  const [outputs, inputs] = matrix.shape;
  const { integers, scales } = quantize(matrix.values, inputs, MAX_WEIGHT);
  const weights = graph.constant(transpose(integers, outputs, inputs), [inputs, outputs]);
  const noZeroPoint = '';
  const operands = [input, weights, graph.constant(scales), noZeroPoint];
  if (bias) operands.push(graph.constant(bias.values));
  return graph.node('DynamicQuantizeMatMul', operands, FUSED);
}

/**
 * The same for an input with a few huge values, beside which one scale would round all others to nothing.
 * Here each block of the input has a scale of its own, which is slower.
 */
export function denseByBlocks(graph: OnnxGraph, input: string, matrix: Tensor): string {
  const [outputs, inputs] = matrix.shape;
  if (inputs % BLOCKS.size !== 0) throw modelFailure(`A layer of ${inputs} inputs is not supported.`);
  const { integers, scales } = quantize(matrix.values, BLOCKS.size, BLOCKS.maxWeight);
  const unsigned = new Uint8Array(integers.length);
  for (let index = 0; index < unsigned.length; index++) unsigned[index] = integers[index] + BLOCKS.zeroPoint;
  const weights = graph.constant(unsigned, [outputs, inputs / BLOCKS.size, BLOCKS.size]);
  return graph.node('MatMulNBits', [input, weights, graph.constant(scales)], {
    ...FUSED,
    integers: {
      K: inputs,
      N: outputs,
      bits: BLOCKS.bits,
      block_size: BLOCKS.size,
      accuracy_level: INT8_ACCURACY,
    },
  });
}
