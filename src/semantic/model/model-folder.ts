/** A model as Sentence Transformers lays it out in a folder. */
import { existsSync, readFileSync } from 'node:fs';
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

/** The only kind of network that is built from its weights. Any other needs an ONNX file. */
const bertConfig = z.object({
  model_type: z.literal('bert'),
  hidden_act: z.literal('gelu'),
  position_embedding_type: z.literal('absolute').optional(),
  hidden_size: z.int(),
  num_hidden_layers: z.int(),
  num_attention_heads: z.int(),
  layer_norm_eps: z.number(),
});

export type BertConfig = z.output<typeof bertConfig>;

export interface ModelFolder {
  readonly tokenizer: object;
  readonly tokenizerConfig: object;
  /** Whether a text's vector is that of its first token, or else the mean of all. */
  readonly poolsFirstToken: boolean;
  readonly network:
    | { readonly bert: BertConfig; readonly weightsFile: string }
    | { readonly onnxFile: string };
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
    const { data: bert } = bertConfig.safeParse(readJson(MODEL_FILES.config));
    if (bert && has(MODEL_FILES.weights)) return { bert, weightsFile: join(folder, MODEL_FILES.weights) };
    const onnxFile = [MODEL_FILES.onnx, 'onnx/model_quantized.onnx', 'model.onnx'].find(has);
    if (onnxFile) return { onnxFile: join(folder, onnxFile) };
    throw modelFailure(
      `${folder} holds neither a BERT model's ${MODEL_FILES.weights} nor ${MODEL_FILES.onnx}.`,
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
