import { isPlain, type QueryTerm } from './syntax.js';

function setOf(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

const ENGLISH = setOf(`
  a about all also am an and any anyone are as at be because been being between both but by can could did
  do does doing done during each either for from had has have having he her here him his how i if in into
  is it its may me might more most much must my no nor not of on only or other our please shall she should
  so some such than that the their them then there these they this those through to too upon us very was
  we were what when where whether which while who whom whose why will with within would you your`);

const RUSSIAN = setOf(`
  а бы был была были было быть будет в вам вас во вот все вы где да для до его ее ей если есть еще же за
  зачем и из или им их к как какая какие каким каких какого какое какой каком какую кем ко когда кого кому
  который которая которые кто куда ли либо мне меня мной можно мы на нам нас не него нее нет ни них но ну о
  об он она они оно от откуда по под почему при про с со сколько та так также такое те тем то того тоже том
  тот ты у уже чего чем чему что чтобы эта эти этих это этого этой этом этот я`);

/** These hold only in a query of their own language: `die`, `war` and `son` mean much in English. */
const OTHER_LANGUAGES = [
  setOf(`
    aber als am an auch auf aus bei bis da das dass dem den der des die diese dieser dieses durch ein eine
    einem einen einer eines er es für gab gibt haben hat hatte ich ihr ihre im in ist kann man mit nach
    nicht noch oder sein seine seiner sich sie sind über um und unter viele vom von vor wann war waren warum
    was welche welchem welchen welcher welches wem wen wer werden wie wir wird wo wurde wurden zu zum zur`),
  setOf(`
    à a au aux avec ce ces cette combien comment dans de des du elle en est et été était il ils je la le les
    leur ne nous on ont ou où par pas pour pourquoi quand que quel quelle quelles quels qui quoi sa se ses
    son sont sur un une vous y`),
  setOf(`
    a al como cómo con cuál cuáles cuando cuándo cuántas cuánto cuántos de del dónde el en era es esta este
    fue fueron ha hay la las le lo los más no o para por que qué quién se son su sus un una y`),
  setOf(`
    a al alla che chi come con cosa da dei del della delle di dove e è era gli ha i il in la le lo nel nella
    non o per perché qual quale quali quando quanti si sono su un una uno`),
  setOf(`
    a ao as com como da das de do dos e é em era foi mais na nas não no nos o onde os ou para pela pelo por
    quais qual quando quantos que quem são se seu sua um uma`),
  setOf(`
    aan als bij dat de die dit door een en er heeft het hoe hoeveel ik in is met naar niet of om op te uit
    van voor waar waarom wanneer was wat welke werd wie wordt zijn`),
];

const ALL_LANGUAGES = new Set([ENGLISH, RUSSIAN, ...OTHER_LANGUAGES].flatMap((language) => [...language]));

const MIN_WORDS_OF_A_LANGUAGE = 2;

const QUESTION_WORDS = setOf(`
  how what when where which who whom whose why can does do is are
  как где когда кто что куда откуда почему зачем сколько какой какая какие какое можно`);

/** Capitals make a name of a small word, as in `IT department`, unless the whole query is in capitals. */
function candidatesAmong(terms: readonly QueryTerm[]): Map<QueryTerm, string> {
  const isInCapitals = ({ text }: QueryTerm) => text === text.toUpperCase();
  const hasSmallLetters = !terms.every(isInCapitals);
  const isName = (term: QueryTerm) => hasSmallLetters && term.text.length > 1 && isInCapitals(term);
  const candidates = terms.filter((term) => isPlain(term) && term.words.length === 1 && !isName(term));
  return new Map(candidates.map((term) => [term, term.words[0]?.form ?? '']));
}

function latinStopWordsFor(forms: readonly string[]): ReadonlySet<string> {
  if (forms.filter(isAnyStopWord).length < MIN_WORDS_OF_A_LANGUAGE) return ENGLISH;
  const countIn = (language: ReadonlySet<string>) => forms.filter((form) => language.has(form)).length;
  const likely = OTHER_LANGUAGES.filter((language) => countIn(language) >= MIN_WORDS_OF_A_LANGUAGE);
  return likely.reduce((best, language) => (countIn(language) > countIn(best) ? language : best), ENGLISH);
}

/** The terms that only hold a sentence together. None if the query has nothing else. */
export function findStopWords(terms: readonly QueryTerm[]): Set<QueryTerm> {
  const candidates = candidatesAmong(terms);
  const latin = latinStopWordsFor([...candidates.values()]);
  const found = [...candidates].filter(([, form]) => latin.has(form) || RUSSIAN.has(form));
  return new Set(found.length < terms.length ? found.map(([term]) => term) : []);
}

export function isStopWord(form: string): boolean {
  return ENGLISH.has(form) || RUSSIAN.has(form);
}

export function isAnyStopWord(form: string): boolean {
  return ALL_LANGUAGES.has(form);
}

export function isQuestionWord(form: string): boolean {
  return QUESTION_WORDS.has(form);
}
