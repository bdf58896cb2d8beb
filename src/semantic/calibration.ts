/**
 * Makes a similarity mean the same for every model: near 0 for unrelated texts, and near 1 for the same thought.
 *
 * Raw vectors share a large common part, so that for some models any two texts have a cosine of 0.75. That part
 * is the centre of some unrelated texts, and is taken away. A model also sends whatever it does not understand
 * to one place, so that two meaningless texts look alike. Those directions are taken away too, which leaves
 * such a text with a short vector that is similar to nothing.
 */
import type { EmbeddingModel } from './model/model.js';

/** They differ in subject, length and language, as titles, queries and passages do. */
const UNRELATED_TEXTS: readonly string[] = [
  'Overview',
  'Общие сведения',
  'garden tools',
  'морская рыба',
  'A history of medieval castles',
  'Расписание пригородных поездов',
  'Why do cats purr?',
  'Сколько лет живут дубы?',
  'violin lessons for beginners',
  'лечение простуды у детей',
  'Quarterly figures',
  'Протокол собрания',
  'The goalkeeper saved two penalties, and the visitors held on for a draw in the rain.',
  'Тесто оставляют в тёплом месте на час, затем раскатывают и выпекают до румяной корочки.',
  'The court found that the tenant had given notice in time, and dismissed the claim with costs.',
  'Комета приблизится к Солнцу в марте, и её можно будет увидеть в бинокль над горизонтом.',
  'Each node keeps a copy of the table. When a link fails, its neighbours work out new routes and pass them on.',
  'Насос устанавливают на ровное основание. Перед первым пуском корпус заполняют водой и проверяют уплотнения.',
  'She had not seen her brother for years, and when the door opened neither of them knew what to say.',
  'Цены на зерно выросли после засушливого лета, и правительство ограничило вывоз до конца года.',
  'Enzymes speed up a reaction by lowering its activation energy, and most work in a narrow range of acidity.',
  'Выставка объединила работы художников трёх поколений: пейзажи, портреты и эскизы театральных декораций.',
];

/** Each group gives one direction. */
const MEANINGLESS_TEXTS: readonly (readonly string[])[] = [
  ['щшгн фыва', 'ъхзщ', 'бдыщк', 'хрумпель', 'ячсм ить'],
  ['xkqz vbnm', 'jjjj', 'wrblt', 'plomf grint', 'uiop', 'znork'],
  ['a', 'thing', 'и', 'это'],
];

/** Directions shorter than this are rounding errors: the model tells no meaningless text from the centre. */
const MIN_DIRECTION_LENGTH = 1e-3;
/** The same model gives nearly the same vector on another processor. Another model gives an unrelated one. */
const MIN_FINGERPRINT_COSINE = 0.98;

/** Plain data, stored with the vectors that it has shaped. */
export interface Calibration {
  /** The raw vector of the first unrelated text, by which a model is recognised. */
  readonly fingerprint: readonly number[];
  readonly centre: readonly number[];
  /** Of length 1, and at right angles to each other. */
  readonly noise: readonly (readonly number[])[];
}

type Vector = ArrayLike<number>;

function dot(first: Vector, second: Vector): number {
  let sum = 0;
  for (let index = 0; index < first.length; index++) sum += first[index] * second[index];
  return sum;
}

const lengthOf = (vector: Vector) => Math.sqrt(dot(vector, vector));

function addScaled(target: Float32Array, vector: Vector, factor: number): Float32Array {
  for (let index = 0; index < target.length; index++) target[index] += factor * vector[index];
  return target;
}

function normalized(vector: Vector): Float32Array {
  return addScaled(new Float32Array(vector.length), vector, 1 / (lengthOf(vector) || 1));
}

function meanOf(vectors: readonly Vector[]): Float32Array {
  const mean = new Float32Array(vectors[0].length);
  for (const vector of vectors) addScaled(mean, vector, 1 / vectors.length);
  return mean;
}

/** The dot product of two results is their similarity. A result's length is at most 1. */
export function calibrated(raw: Vector, { centre, noise }: Omit<Calibration, 'fingerprint'>): Float32Array {
  const vector = normalized(addScaled(normalized(raw), centre, -1));
  for (const direction of noise) addScaled(vector, direction, -dot(vector, direction));
  return vector;
}

export async function calibrate(model: EmbeddingModel, signal?: AbortSignal): Promise<Calibration> {
  const unrelated = await model.embed(UNRELATED_TEXTS, 'passage', signal);
  const centre = Array.from(meanOf(unrelated.map(normalized)));
  const noise: number[][] = [];
  for (const texts of MEANINGLESS_TEXTS) {
    const vectors = await model.embed(texts, 'passage', signal);
    const direction = meanOf(vectors.map((vector) => calibrated(vector, { centre, noise })));
    if (lengthOf(direction) > MIN_DIRECTION_LENGTH) noise.push(Array.from(normalized(direction)));
  }
  return { fingerprint: Array.from(unrelated[0]), centre, noise };
}

/** Whether this is the model that was calibrated, whatever it is called and wherever it runs. */
export async function isCalibrationOf(
  model: EmbeddingModel,
  { fingerprint }: Calibration,
  signal?: AbortSignal,
): Promise<boolean> {
  const [vector] = await model.embed([UNRELATED_TEXTS[0]], 'passage', signal);
  if (vector.length !== fingerprint.length) return false;
  const isSame = vector.every((value, index) => value === fingerprint[index]);
  return isSame || dot(normalized(vector), normalized(fingerprint)) >= MIN_FINGERPRINT_COSINE;
}
