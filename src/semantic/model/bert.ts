/** The encoder of BERT and of XLM-RoBERTa, which differ only in how they number positions. */
import type { BertConfig } from './model-folder.js';
import { dense, type NeuralNetwork } from './network.js';
import { FUSED, OnnxGraph } from './onnx-graph.js';
import type { Safetensors } from './safetensors.js';

function buildGraph(config: BertConfig, file: Safetensors): Uint8Array {
  const graph = new OnnxGraph();
  const floats = { epsilon: config.layer_norm_eps };

  function project(input: string, name: string): string {
    return dense(graph, input, file.read(`${name}.weight`), file.read(`${name}.bias`));
  }

  function normalization(name: string): string[] {
    return ['weight', 'bias'].map((part) => graph.constant(file.read(`${name}.LayerNorm.${part}`).values));
  }

  /** Each half of a layer ends by projecting its result, adding its input back and normalising the sum. */
  function closeSublayer(result: string, input: string, name: string): string {
    const operands = [project(result, `${name}.dense`), input, ...normalization(name)];
    return graph.node('SkipLayerNormalization', operands, { ...FUSED, floats });
  }

  let states = graph.node('LayerNormalization', [graph.input(), ...normalization('embeddings')], { floats });
  for (let index = 0; index < config.num_hidden_layers; index++) {
    const layer = `encoder.layer.${index}`;
    const projections = ['query', 'key', 'value'].map((part) =>
      project(states, `${layer}.attention.self.${part}`),
    );
    const integers = { num_heads: config.num_attention_heads };
    const attention = graph.node('MultiHeadAttention', projections, { ...FUSED, integers });
    const attended = closeSublayer(attention, states, `${layer}.attention.output`);
    const activations = graph.node('Gelu', [project(attended, `${layer}.intermediate.dense`)], FUSED);
    states = closeSublayer(activations, attended, `${layer}.output`);
  }
  return graph.finish(states);
}

/** It starts from each token's vector plus that of its position. */
export function buildBert(config: BertConfig, file: Safetensors): NeuralNetwork {
  const width = config.hidden_size;
  const firstPosition = config.model_type === 'bert' ? 0 : config.pad_token_id + 1;
  const positions = file.read('embeddings.position_embeddings.weight').values.subarray(firstPosition * width);
  // Every token is of the first type, since a text is never one of a pair.
  const firstType = file.read('embeddings.token_type_embeddings.weight').values;
  for (let index = 0; index < positions.length; index++) positions[index] += firstType[index % width];
  return {
    graph: buildGraph(config, file),
    inputsOf(tokens) {
      const values = file.readRows('embeddings.word_embeddings.weight', tokens);
      for (let index = 0; index < values.length; index++) values[index] += positions[index];
      return [{ shape: [1, tokens.length, width], values }];
    },
  };
}
