/** A model as Sentence Transformers lays it out in a folder. */
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { messageOf } from '../../core/errors.js';
import { modelFailure } from './model.js';

export const MODEL_FILES = {
  config: 'config.json',
  pooling: '1_Pooling/config.json',
  tokenizerConfig: 'tokenizer_config.json',
  tokenizer: 'tokenizer.json',
  weights: 'model.safetensors',
  onnx: 'onnx/model.onnx',
};

const ONNX_FILES = [MODEL_FILES.onnx, 'onnx/model_quantized.onnx', 'model.onnx'];

const sizes = { hidden_size: z.int(), num_hidden_layers: z.int(), num_attention_heads: z.int() };

const bertConfig = z.object({
  ...sizes,
  model_type: z.enum(['bert', 'xlm-roberta']),
  hidden_act: z.literal('gelu'),
  position_embedding_type: z.literal('absolute').optional(),
  layer_norm_eps: z.number(),
  pad_token_id: z.int().default(1),
});

const modernBertConfig = z.object({
  ...sizes,
  model_type: z.literal('modernbert'),
  hidden_activation: z.enum(['gelu', 'silu']),
  attention_bias: z.literal(false),
  mlp_bias: z.literal(false),
  norm_bias: z.literal(false),
  norm_eps: z.number(),
  global_attn_every_n_layers: z.int(),
  local_attention: z.int(),
  global_rope_theta: z.number(),
  local_rope_theta: z.number(),
});

/** The kinds of network that are built from their weights. Any other needs an ONNX file. */
const networkConfig = z.union([bertConfig, modernBertConfig]);

export type BertConfig = z.output<typeof bertConfig>;
export type ModernBertConfig = z.output<typeof modernBertConfig>;
export type NetworkConfig = z.output<typeof networkConfig>;

export interface ModelFolder {
  readonly tokenizer: object;
  readonly tokenizerConfig: object;
  /** Whether a text's vector is that of its first token, or else the mean of all. */
  readonly poolsFirstToken: boolean;
  readonly network:
    | { readonly config: NetworkConfig; readonly weightsFile: string }
    | { readonly onnxFile: string };
}

/** Changes whenever a file of the model is replaced. */
export function stampOfFolder(folder: string): string {
  const stamps = [...Object.values(MODEL_FILES), ...ONNX_FILES].map((file) => {
    const stats = statSync(join(folder, file), { throwIfNoEntry: false });
    return stats && [stats.size, stats.ctimeMs];
  });
  return JSON.stringify([folder, ...stamps]);
}

export function readModelFolder(folder: string): ModelFolder {
  const has = (file: string) => existsSync(join(folder, file));

  function readJson(file: string): Record<string, unknown> {
    try {
      return JSON.parse(readFileSync(join(folder, file), 'utf8'));
    } catch (error) {
      throw modelFailure(`Cannot read ${file} of the model in ${folder}: ${messageOf(error)}.`, error);
    }
  }

  function findNetwork(): ModelFolder['network'] {
    const { data: config } = networkConfig.safeParse(readJson(MODEL_FILES.config));
    if (config && has(MODEL_FILES.weights)) return { config, weightsFile: join(folder, MODEL_FILES.weights) };
    const onnxFile = ONNX_FILES.find(has);
    if (onnxFile) return { onnxFile: join(folder, onnxFile) };
    throw modelFailure(
      `${folder} holds neither ${MODEL_FILES.onnx} nor the ${MODEL_FILES.weights} of a BERT, XLM-RoBERTa or ModernBERT model.`,
    );
  }

  return {
    network: findNetwork(),
    tokenizer: readJson(MODEL_FILES.tokenizer),
    tokenizerConfig: has(MODEL_FILES.tokenizerConfig) ? readJson(MODEL_FILES.tokenizerConfig) : {},
    poolsFirstToken:
      has(MODEL_FILES.pooling) && readJson(MODEL_FILES.pooling).pooling_mode_cls_token === true,
  };
}
