/**
 * Why something is so, in the language of the page. The indexer gives every verdict and error a stable code
 * and an English sentence, and stores both. English pages show the sentence. Russian ones are worded here
 * from the code and its parameters, so verdicts of any age read well, and keep the sentence as a detail.
 */
import type { Explanation } from '../../../indexers/inspect/types.js';
import type { AreaReport } from '../../../indexers/report.js';
import { readableUrl } from '../../core/url.js';

export interface Worded {
  readonly text: string;
  /** What the indexer said, where `text` is not that. It may name more: a limit, a host, a library's error. */
  readonly original?: string;
}

type Explained = Pick<Explanation, 'cause' | 'reason' | 'status' | 'target'>;

export interface Reasons {
  verdict(verdict: Explained): Worded;
  explanation(explanation: Explanation): Worded;
  /** Why the person who was asked about finds it, or does not. */
  access(explanation: Explanation): Worded;
  /** Why a pass over an area was not complete. */
  problems(report: AreaReport): Worded[];
  error(error: { readonly code?: string; readonly message: string }): Worded;
}

const en: Reasons = {
  verdict: ({ reason }) => ({ text: readableUrl(reason) }),
  explanation: ({ reason }) => ({ text: readableUrl(reason) }),
  access: ({ access = '' }) => ({ text: readableUrl(access) }),
  problems: ({ problems }) => problems.map((problem) => ({ text: readableUrl(problem) })),
  error: ({ message }) => ({ text: message }),
};

const RU_CAUSES: Partial<Record<string, string>> = {
  // The config
  excluded: 'попадает под правило Exclude',
  'not-included': 'не попадает ни под одно правило Include',
  'noindex-area': 'в настройках области индексация выключена',
  'outside-areas': 'не входит ни в одну область конфигурации',
  outside: 'ведёт за пределы областей конфигурации',
  'other-area': 'это папка другой области',
  'other-spelling': 'это другое написание адреса из области со своими правами',
  limit: 'обход дошёл до предела из Limits',
  trap: 'похоже на бесконечный ряд страниц без нового текста',
  preset: 'это служебная страница движка сайта',
  'action-link': 'ссылка похожа на выход или на действие, а робот вошёл под своим именем',

  // Sites
  robots: 'запрещено в robots.txt',
  'robots-unreachable': 'не удалось прочитать robots.txt',
  'clean-param': 'по robots.txt это другой адрес той же страницы',
  mirror: 'по robots.txt это зеркало',
  noindex: 'страница запрещает индексацию',
  'not-found': 'такой страницы нет',
  refused: 'сервер отказал в доступе',
  login: 'сайт требует входа, а войти не удалось',
  'login-page': 'вместо страницы пришла форма входа',
  'server-error': 'ошибка на сервере',
  'http-error': 'сервер отклонил запрос',
  busy: 'сервер перегружен и просит подождать',
  unreachable: 'не удалось соединиться с сервером',
  tls: 'не удалось установить защищённое соединение; проверьте сертификат',
  proxy: 'прокси-сервер не пропустил запрос',
  'cut-short': 'ответ оборвался',
  'bad-answer': 'ответ сервера не удалось разобрать',
  withdrawn: 'запрос отменён',
  redirect: 'перенаправляет на другой адрес',
  refresh: 'перенаправляет на другой адрес',
  'meta-refresh': 'перенаправляет на другой адрес',
  'redirect-loop': 'перенаправления идут по кругу',
  'too-many-redirects': 'слишком много перенаправлений подряд',
  duplicate: 'такой же текст есть на другой странице',
  canonical: 'основным указан другой адрес',
  render: 'скриптам не удалось построить страницу',
  'needs-browser': 'страницу строят скрипты, а браузера на сервере нет',

  // Folders and shares
  hidden: 'это скрытый или системный файл либо папка',
  temporary: 'это временный файл или файл блокировки',
  symlink: 'это ссылка на другой файл или папку',
  'special-file': 'это канал, сокет или устройство',
  'index-dir': 'это сам индекс',
  'config-file': 'это конфигурация поиска, в ней могут быть пароли',
  'no-permission': 'нет прав на чтение',
  'read-error': 'ошибка при чтении',
  locked: 'файл занят другой программой',
  unmounted: 'точка монтирования пуста',
  'closed-folder-missing': 'не читается, пока папка закрытой области рядом пропала или подменена',
  'closed-folder-moved': 'это папка закрытой области под другим путём',

  // Contents
  unsupported: 'этот формат не читается',
  'package-missing': 'для этого формата не установлена библиотека',
  encrypted: 'файл защищён паролем или зашифрован',
  corrupt: 'файл повреждён или обрезан',
  empty: 'файл пуст',
  'no-text': 'в файле нет текста',
  withheld: 'файлы этого вида намеренно не читаются как один документ',
  'too-large': 'размер или вложенность больше предела из Limits',
  timeout: 'время ожидания вышло',
  'out-of-memory': 'для чтения не хватило памяти',
  crashed: 'при чтении произошёл сбой',

  // Records, and the index itself
  'record-error': 'источник передал ошибочную запись',
  'inbox-damaged': 'сохранённая копия повреждена, отправьте документ заново',
  deleted: 'документ удалён',
  absent: 'в источнике его больше нет',
  rejected: 'индекс не принял документ',
  'held-back': 'удаление или замена ждёт подтверждения',
};

const RU_ERRORS: Partial<Record<string, string>> = {
  'index-locked': 'Индекс занят другим обходом.',
  'catalog-damaged': 'Каталог повреждён. Восстановите резервную копию или перечитайте всё.',
  'catalog-failed': 'Не удалось записать каталог. Проверьте место на диске и права.',
  'outdated-config': 'Индекс построен по более новой конфигурации.',
  'out-of-memory': 'Не хватило памяти.',
  'no-such-user': 'Такого пользователя нет.',
  'directory-unavailable': 'Каталог пользователей не отвечает.',
};

const FIRST_ERROR_STATUS = 300;

function ruVerdict({ cause = '', status = 0, target }: Explained): string {
  const answer = status >= FIRST_ERROR_STATUS ? ` (ответ ${status})` : '';
  return `${RU_CAUSES[cause] ?? 'документ не прочитан'}${answer}${target ? `: ${readableUrl(target)}` : ''}`;
}

function ruExplanation(explanation: Explanation): string {
  const { state, cause, note, searchable, hidden } = explanation;
  if (hidden) return 'документ скрыт от всех администратором';
  if (state === 'queued') return 'адрес найден и ждёт чтения';
  if (state === 'unknown') return 'ни один обход не встречал документа с таким адресом';
  if (cause === undefined && state === 'indexed') {
    return note
      ? 'документ есть в индексе, но прочитан с оговорками или только по имени'
      : 'документ есть в индексе';
  }
  const verdict = ruVerdict(explanation);
  if (!searchable) return verdict;
  return state === 'indexed'
    ? `в индексе прежняя копия; при последней проверке: ${verdict}`
    : `${verdict}; его можно найти только по имени`;
}

function ruAccess({ visible, searchable }: Explanation): string {
  if (visible) return 'это разрешают и настройки области, и права самого документа';
  return searchable
    ? 'этого не разрешают настройки области или права самого документа'
    : 'документа нет в поиске';
}

function ruProblems({ problems, heldBack }: AreaReport): Worded[] {
  if (problems.length === 0) return [];
  const text = heldBack
    ? `Документов было: ${heldBack.documents}. Ждут подтверждения удалений: ${heldBack.removals}, замен: ${heldBack.replacements}.`
    : 'Источник прочитан не полностью, поэтому пропавшие документы не удалены.';
  return [{ text, original: readableUrl(problems.join(' ')) }];
}

const ru: Reasons = {
  verdict: (verdict) => ({ text: ruVerdict(verdict), original: en.verdict(verdict).text }),
  explanation: (found) => ({ text: ruExplanation(found), original: en.explanation(found).text }),
  access: (found) => ({ text: ruAccess(found), original: en.access(found).text }),
  problems: ruProblems,
  error: ({ code = '', message }) => ({ text: RU_ERRORS[code] ?? 'Произошла ошибка.', original: message }),
};

export const REASONS = { en, ru };
