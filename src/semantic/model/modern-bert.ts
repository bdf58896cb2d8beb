/**
 * The encoder of ModernBERT (Warner et al., 2024). Unlike BERT, it tells positions by rotating queries and keys,
 * normalises before each half of a layer, gates its activations, and in most layers attends only to near tokens.
 */
import type { ModernBertConfig } from './model-folder.js';
import { dense, denseByBlocks, MAX_TOKENS, type NeuralNetwork } from './network.js';
import { FUSED, OnnxGraph } from './onnx-graph.js';
import type { Safetensors, Tensor } from './safetensors.js';

/** Added to the score of attention between two tokens, it leaves nothing of it after the softmax. */
const OUT_OF_REACH = -10_000;

/** The matrices that the file keeps one below the other. */
function split({ shape: [outputs, inputs], values }: Tensor, count: number): Tensor[] {
  const size = values.length / count;
  return Array.from({ length: count }, (_, part) => ({
    shape: [outputs / count, inputs],
    values: values.subarray(part * size, (part + 1) * size),
  }));
}

/** The operands that turn each pair of a head's dimensions by an angle that grows with the position. */
function rotation(graph: OnnxGraph, config: ModernBertConfig, base: number): string[] {
  const pairs = config.hidden_size / config.num_attention_heads / 2;
  const angles = Array.from(
    { length: MAX_TOKENS * pairs },
    (_, index) => Math.floor(index / pairs) / base ** ((index % pairs) / pairs),
  );
  const tables = [Math.cos, Math.sin].map((of) =>
    graph.constant(Float32Array.from(angles, of), [MAX_TOKENS, pairs]),
  );
  const firstPosition = graph.constant(BigInt64Array.of(0n));
  return [firstPosition, ...tables];
}

function buildGraph(config: ModernBertConfig, file: Safetensors): Uint8Array {
  const graph = new OnnxGraph();
  const [embeddings, nearTokens] = [graph.input(), graph.input()];
  const read = (name: string) => file.read(`${name}.weight`);
  const globalRotation = rotation(graph, config, config.global_rope_theta);
  const localRotation = rotation(graph, config, config.local_rope_theta);

  function normalize(input: string, name: string): string {
    const floats = { epsilon: config.norm_eps };
    return graph.node('LayerNormalization', [input, graph.constant(read(name).values)], { floats });
  }

  function attend(input: string, name: string, { isGlobal }: { isGlobal: boolean }): string {
    const [queries, keys, values] = split(read(`${name}.Wqkv`), 3).map((part) => dense(graph, input, part));
    const rotated = [queries, keys].map((each) =>
      graph.node('RotaryEmbedding', [each, ...(isGlobal ? globalRotation : localRotation)], FUSED),
    );
    const [noBias, noPadding] = ['', ''];
    const reach = isGlobal ? [] : [noBias, noPadding, nearTokens];
    const integers = { num_heads: config.num_attention_heads };
    const attention = graph.node('MultiHeadAttention', [...rotated, values, ...reach], {
      ...FUSED,
      integers,
    });
    return dense(graph, attention, read(`${name}.Wo`));
  }

  function activate(input: string): string {
    if (config.hidden_activation === 'gelu') return graph.node('Gelu', [input], FUSED);
    // With this factor it is SiLU.
    return graph.node('QuickGelu', [input], { ...FUSED, floats: { alpha: 1 } });
  }

  function feedForward(input: string, name: string): string {
    const [signal, gate] = split(read(`${name}.Wi`), 2).map((part) => dense(graph, input, part));
    return denseByBlocks(graph, graph.node('Mul', [activate(signal), gate]), read(`${name}.Wo`));
  }

  let states = normalize(embeddings, 'embeddings.norm');
  for (let index = 0; index < config.num_hidden_layers; index++) {
    const layer = `layers.${index}`;
    const normalized = index === 0 ? states : normalize(states, `${layer}.attn_norm`);
    const isGlobal = index % config.global_attn_every_n_layers === 0;
    states = graph.node('Add', [states, attend(normalized, `${layer}.attn`, { isGlobal })]);
    states = graph.node('Add', [states, feedForward(normalize(states, `${layer}.mlp_norm`), `${layer}.mlp`)]);
  }
  return graph.finish(normalize(states, 'final_norm'));
}

/** For each two tokens, what is added to the score of their attention in a local layer. */
function nearTokensOf(count: number, reach: number): Tensor {
  const values = new Float32Array(count * count).fill(OUT_OF_REACH);
  for (let token = 0; token < count; token++) {
    const row = token * count;
    values.fill(0, row + Math.max(0, token - reach), row + Math.min(count, token + reach + 1));
  }
  return { shape: [1, 1, count, count], values };
}

export function buildModernBert(config: ModernBertConfig, file: Safetensors): NeuralNetwork {
  return {
    graph: buildGraph(config, file),
    inputsOf: (tokens) => [
      {
        shape: [1, tokens.length, config.hidden_size],
        values: file.readRows('embeddings.tok_embeddings.weight', tokens),
      },
      nearTokensOf(tokens.length, config.local_attention / 2),
    ],
  };
}
