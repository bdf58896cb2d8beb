/** The child process that runs a local model: text to tokens, tokens through the network, and pooling. */
import { Tokenizer } from '@huggingface/tokenizers';
import { InferenceSession, Tensor } from 'onnxruntime-node';
import { buildBert } from './bert.js';
import { type NetworkConfig, readModelFolder } from './model-folder.js';
import { buildModernBert } from './modern-bert.js';
import { MAX_TOKENS } from './network.js';
import { Safetensors } from './safetensors.js';

const LOG_ONLY_FATAL = 4;

export interface InferenceTask {
  /** These two are the same in every task of one process. */
  readonly folder: string;
  readonly threads: number;
  readonly texts: readonly string[];
}

/** Gives a tensor with one vector for each token. */
type Encoder = (tokens: readonly number[]) => Promise<Tensor>;

function sessionOptions(threads: number): InferenceSession.SessionOptions {
  return {
    intraOpNumThreads: threads,
    logSeverityLevel: LOG_ONLY_FATAL,
    // Threads that spin while they wait would take the cores from searches.
    extra: { session: { intra_op: { allow_spinning: '0' } } },
  };
}

async function openWeights(config: NetworkConfig, weightsFile: string, threads: number): Promise<Encoder> {
  const weights = new Safetensors(weightsFile);
  const { graph, inputsOf } =
    config.model_type === 'modernbert' ? buildModernBert(config, weights) : buildBert(config, weights);
  const session = await InferenceSession.create(graph, sessionOptions(threads));
  return async (tokens) => {
    const inputs = inputsOf(tokens).map(({ values, shape }, index) => [
      session.inputNames[index],
      new Tensor('float32', values, shape),
    ]);
    const outputs = await session.run(Object.fromEntries(inputs));
    return outputs[session.outputNames[0]];
  };
}

async function openOnnx(file: string, threads: number): Promise<Encoder> {
  const session = await InferenceSession.create(file, sessionOptions(threads));
  return async (tokens) => {
    const rowOf = (values: readonly number[]) => new Tensor('int64', values, [1, tokens.length]);
    const inputs: Record<string, Tensor> = {
      input_ids: rowOf(tokens),
      attention_mask: rowOf(tokens.map(() => 1)),
      token_type_ids: rowOf(tokens.map(() => 0)),
    };
    const outputs = await session.run(
      Object.fromEntries(session.inputNames.map((name) => [name, inputs[name]])),
    );
    return outputs[session.outputNames[0]];
  };
}

/** The sum of the tokens' vectors, which points the same way as their mean. */
function pool({ dims, data }: Tensor, onlyFirstToken: boolean): Float32Array {
  const states = data as Float32Array;
  const vector = new Float32Array(dims[dims.length - 1]);
  const end = onlyFirstToken ? vector.length : states.length;
  for (let start = 0; start < end; start += vector.length) {
    for (let index = 0; index < vector.length; index++) vector[index] += states[start + index];
  }
  return vector;
}

async function load({ folder, threads }: InferenceTask): Promise<(text: string) => Promise<Float32Array>> {
  const { network, poolsFirstToken, ...files } = readModelFolder(folder);
  const tokenizer = new Tokenizer(files.tokenizer, files.tokenizerConfig);
  const encode = await ('config' in network
    ? openWeights(network.config, network.weightsFile, threads)
    : openOnnx(network.onnxFile, threads));
  return async (text) => {
    const tokens = tokenizer.encode(text).ids;
    // The last token marks the end of the text, so it stays.
    if (tokens.length > MAX_TOKENS) tokens.splice(MAX_TOKENS - 1, tokens.length - MAX_TOKENS);
    return pool(await encode(tokens), poolsFirstToken);
  };
}

let loading: ReturnType<typeof load> | undefined;

export default async function embedTexts(task: InferenceTask): Promise<Float32Array[]> {
  loading ??= load(task);
  const embed = await loading;
  const vectors: Float32Array[] = [];
  for (const text of task.texts) vectors.push(await embed(text));
  return vectors;
}
