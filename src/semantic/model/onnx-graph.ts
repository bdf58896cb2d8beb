/** Writes the few parts of the ONNX file format that an encoder needs. Field numbers are from onnx.proto. */
import { PbfWriter } from 'pbf';

const IR_VERSION = 8;
/** The standard operators, and ONNX Runtime's own fused ones. */
const RUNTIME_DOMAIN = 'com.microsoft';
export const FUSED = { domain: RUNTIME_DOMAIN };
const OPERATOR_SETS = { '': 17, [RUNTIME_DOMAIN]: 1 };

const MODEL = { irVersion: 1, graph: 7, operatorSet: 8 };
const OPERATOR_SET = { domain: 1, version: 2 };
const GRAPH = { node: 1, name: 2, initializer: 5, input: 11, output: 12 };
const NODE = { input: 1, output: 2, operator: 4, attribute: 5, domain: 7 };
const ATTRIBUTE = { name: 1, float: 2, integer: 3, type: 20 };
const ATTRIBUTE_TYPE = { float: 1, integer: 2 };
const TENSOR = { size: 1, elementType: 2, name: 8, bytes: 9 };
const ELEMENT_TYPE = { float: 1, uint8: 2, int8: 3, int64: 7 };
const VALUE = { name: 1, type: 2 };
const TYPE = { tensor: 1 };
const TENSOR_TYPE = { elementType: 1 };

type Elements = Float32Array | Uint8Array | Int8Array | BigInt64Array;

function elementTypeOf(values: Elements): number {
  if (values instanceof Float32Array) return ELEMENT_TYPE.float;
  if (values instanceof Uint8Array) return ELEMENT_TYPE.uint8;
  return values instanceof Int8Array ? ELEMENT_TYPE.int8 : ELEMENT_TYPE.int64;
}

export interface NodeOptions {
  readonly domain?: string;
  readonly integers?: Readonly<Record<string, number>>;
  readonly floats?: Readonly<Record<string, number>>;
}

/** A graph whose inputs and one output are of floats. Each method gives the name of the value that it adds. */
export class OnnxGraph {
  readonly #writer = new PbfWriter();
  readonly #graphParts: (() => void)[] = [];
  #valueCount = 0;

  input(): string {
    const name = this.#newName();
    this.#graphParts.push(() => this.#writeValue(GRAPH.input, name));
    return name;
  }

  constant(values: Elements, shape: readonly number[] = [values.length]): string {
    const name = this.#newName();
    const writer = this.#writer;
    this.#addToGraph(GRAPH.initializer, () => {
      for (const size of shape) writer.writeVarintField(TENSOR.size, size);
      writer.writeVarintField(TENSOR.elementType, elementTypeOf(values));
      writer.writeStringField(TENSOR.name, name);
      writer.writeBytesField(
        TENSOR.bytes,
        new Uint8Array(values.buffer, values.byteOffset, values.byteLength),
      );
    });
    return name;
  }

  /** An empty name leaves an optional input out. */
  node(operator: string, inputs: readonly string[], options: NodeOptions = {}): string {
    const { domain = '', integers = {}, floats = {} } = options;
    const output = this.#newName();
    const writer = this.#writer;
    this.#addToGraph(GRAPH.node, () => {
      for (const input of inputs) writer.writeStringField(NODE.input, input);
      writer.writeStringField(NODE.output, output);
      writer.writeStringField(NODE.operator, operator);
      writer.writeStringField(NODE.domain, domain);
      for (const [name, value] of Object.entries(integers)) this.#writeAttribute(name, 'integer', value);
      for (const [name, value] of Object.entries(floats)) this.#writeAttribute(name, 'float', value);
    });
    return output;
  }

  /** The bytes of a model file. Call it once. */
  finish(output: string): Uint8Array {
    const writer = this.#writer;
    writer.writeVarintField(MODEL.irVersion, IR_VERSION);
    for (const [domain, version] of Object.entries(OPERATOR_SETS)) {
      this.#writeMessage(MODEL.operatorSet, () => {
        writer.writeStringField(OPERATOR_SET.domain, domain);
        writer.writeVarintField(OPERATOR_SET.version, version);
      });
    }
    this.#writeMessage(MODEL.graph, () => {
      writer.writeStringField(GRAPH.name, 'encoder');
      for (const writePart of this.#graphParts) writePart();
      this.#writeValue(GRAPH.output, output);
    });
    return writer.finish();
  }

  #newName(): string {
    return `value${this.#valueCount++}`;
  }

  #addToGraph(field: number, writeFields: () => void): void {
    this.#graphParts.push(() => this.#writeMessage(field, writeFields));
  }

  #writeMessage(field: number, writeFields: () => void): void {
    this.#writer.writeMessage(field, writeFields, undefined);
  }

  #writeAttribute(name: string, type: keyof typeof ATTRIBUTE_TYPE, value: number): void {
    this.#writeMessage(NODE.attribute, () => {
      this.#writer.writeStringField(ATTRIBUTE.name, name);
      this.#writer.writeVarintField(ATTRIBUTE.type, ATTRIBUTE_TYPE[type]);
      if (type === 'float') this.#writer.writeFloatField(ATTRIBUTE.float, value);
      else this.#writer.writeVarintField(ATTRIBUTE.integer, value);
    });
  }

  #writeValue(field: number, name: string): void {
    const writeElementType = () => this.#writer.writeVarintField(TENSOR_TYPE.elementType, ELEMENT_TYPE.float);
    this.#writeMessage(field, () => {
      this.#writer.writeStringField(VALUE.name, name);
      this.#writeMessage(VALUE.type, () => this.#writeMessage(TYPE.tensor, writeElementType));
    });
  }
}
