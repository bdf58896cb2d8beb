/**
 * A BERT encoder from the weights that its publisher ships, as a graph for ONNX Runtime. Building the graph
 * here needs no converted copy of the model, and lets the weights become 8-bit integers on the way.
 *
 * The graph takes one text with no padding, so a text's vector never depends on what is embedded beside it.
 */
import type { BertConfig } from './model-folder.js';
import { OnnxGraph, RUNTIME_DOMAIN } from './onnx-graph.js';
import type { Safetensors, Tensor } from './safetensors.js';

/** Seven bits, not eight: processors without VNNI add pairs of products in 16 bits, which would overflow. */
const MAX_WEIGHT = 63;
const FUSED = { domain: RUNTIME_DOMAIN };

/** Transposes a layer's weights to inputs × outputs, with one scale for each output. */
function quantizeWeights({ shape: [outputs, inputs], values }: Tensor) {
  const weights = new Int8Array(values.length);
  const scales = new Float32Array(outputs);
  for (let output = 0; output < outputs; output++) {
    const row = values.subarray(output * inputs, (output + 1) * inputs);
    let largest = 0;
    for (let input = 0; input < inputs; input++) largest = Math.max(largest, Math.abs(row[input]));
    const scale = largest / MAX_WEIGHT || 1;
    for (let input = 0; input < inputs; input++) {
      weights[input * outputs + output] = Math.round(row[input] / scale);
    }
    scales[output] = scale;
  }
  return { weights, scales, shape: [inputs, outputs] };
}

/** The graph's input is what `inputOf` gives, and its output has one vector for each token. */
export function buildEncoder(config: BertConfig, file: Safetensors): Uint8Array {
  const graph = new OnnxGraph();
  const constant = (name: string) => graph.constant(file.read(name).values);
  const floats = { epsilon: config.layer_norm_eps };

  function dense(input: string, name: string): string {
    const { weights, scales, shape } = quantizeWeights(file.read(`${name}.weight`));
    const noZeroPoint = '';
    const operands = [
      graph.constant(weights, shape),
      graph.constant(scales),
      noZeroPoint,
      constant(`${name}.bias`),
    ];
    return graph.node('DynamicQuantizeMatMul', [input, ...operands], FUSED);
  }

  function normalization(name: string): string[] {
    return [constant(`${name}.LayerNorm.weight`), constant(`${name}.LayerNorm.bias`)];
  }

  /** Each half of a layer ends by projecting its result, adding its input back and normalising the sum. */
  function closeSublayer(result: string, input: string, name: string): string {
    const operands = [dense(result, `${name}.dense`), input, ...normalization(name)];
    return graph.node('SkipLayerNormalization', operands, { ...FUSED, floats });
  }

  let states = graph.node('LayerNormalization', [graph.input, ...normalization('embeddings')], { floats });
  for (let index = 0; index < config.num_hidden_layers; index++) {
    const layer = `encoder.layer.${index}`;
    const projections = ['query', 'key', 'value'].map((part) =>
      dense(states, `${layer}.attention.self.${part}`),
    );
    const integers = { num_heads: config.num_attention_heads };
    const attention = graph.node('MultiHeadAttention', projections, { ...FUSED, integers });
    const attended = closeSublayer(attention, states, `${layer}.attention.output`);
    const activations = graph.node('Gelu', [dense(attended, `${layer}.intermediate.dense`)], FUSED);
    states = closeSublayer(activations, attended, `${layer}.output`);
  }
  return graph.finish(states);
}

/** Looks up what the encoder starts from: for each token, its vector plus that of its position. */
export class TokenEmbeddings {
  readonly #positions: Float32Array;

  constructor(
    private readonly file: Safetensors,
    private readonly width: number,
  ) {
    this.#positions = file.read('embeddings.position_embeddings.weight').values;
    // Every token is of the first type, since a text is never one of a pair.
    const firstType = file.read('embeddings.token_type_embeddings.weight').values;
    for (let index = 0; index < this.#positions.length; index++) {
      this.#positions[index] += firstType[index % width];
    }
  }

  inputOf(tokens: readonly number[]): Float32Array {
    const { file, width } = this;
    const input = new Float32Array(tokens.length * width);
    for (const [position, token] of tokens.entries()) {
      const row = input.subarray(position * width, (position + 1) * width);
      file.readRow('embeddings.word_embeddings.weight', token, row);
    }
    for (let index = 0; index < input.length; index++) input[index] += this.#positions[index];
    return input;
  }
}
