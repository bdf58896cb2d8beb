import { Command, InvalidArgumentError, Option } from 'commander';
import { URL_STATES } from '../catalog/url-row.js';
import { VERSION } from '../core/package.js';
import { DEFAULT_NUMDOC, MAX_NUMDOC } from '../search/request.js';
import type { CommonOptions } from './options.js';

const LAST_PORT = 65_535;

function wholeNumber(min: number, max = Number.MAX_SAFE_INTEGER) {
  return (typed: string) => {
    const value = Number(typed);
    if (/^\d+$/.test(typed) && value >= min && value <= max) return value;
    const range = max === Number.MAX_SAFE_INTEGER ? `${min} or more` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`It must be a whole number, ${range}.`);
  };
}

/** An option that takes one of these words in any letter case. The first is the default. */
function choice(flags: string, description: string, words: readonly string[]): Option {
  return new Option(flags, description)
    .choices(words)
    .default(words[0])
    .argParser((typed) => {
      const word = words.find((candidate) => candidate.toLowerCase() === typed.toLowerCase());
      if (!word) throw new InvalidArgumentError(`It must be one of ${words.join(', ')}.`);
      return word;
    });
}

function addCommand(program: Command, usage: string, description: string, examples: string[]): Command {
  const lines = examples.map((example) => `  yserver ${example}`);
  return program
    .command(usage)
    .description(description)
    .addHelpText('after', `\nExamples:\n${lines.join('\n')}`);
}

function addSetupCommands(program: Command): void {
  addCommand(program, 'init <url-or-folder...>', 'write a config for these sites, folders and shares', [
    'init https://wiki.example.com/ /srv/share',
    "init '\\\\files\\docs'",
  ]).action(async (sources, _, command) =>
    (await import('./commands/init.js')).run(sources, command.optsWithGlobals()),
  );

  addCommand(program, 'import-config <yandex.cfg>', 'translate a config of Yandex.Server', [
    'import-config yandex.cfg > server.config.yml',
  ]).action(async (file, _, command) =>
    (await import('./commands/import-config.js')).run(file, command.optsWithGlobals()),
  );

  addCommand(program, 'password', 'make a PasswordHash for Server.Users', [
    'password',
    'password < password.txt',
  ]).action(async (_, command) => (await import('./commands/password.js')).run(command.optsWithGlobals()));
}

function addMainCommands(program: Command): void {
  addCommand(program, 'index [url-or-path...]', 'bring the index up to date, or only these parts of it', [
    'index',
    'index /srv/share/hr/leave.docx',
    'index --area wiki --full',
    'index --dry-run',
  ])
    .option('--area <name>', 'only this area; may be repeated', (name, names: string[] = []) => [
      ...names,
      name,
    ])
    .option('--full', 'read everything again', false)
    .option('--confirm-removal', 'let the removals through that were held back', false)
    .option('--dry-run', 'show what would be fetched or removed, and change nothing', false)
    .addOption(
      new Option('--watch', 'keep running, and follow changes in folders').default(false).conflicts('dryRun'),
    )
    .action(async (urls, _, command) =>
      (await import('./commands/index.js')).run(urls, command.optsWithGlobals()),
    );

  addCommand(program, 'serve', 'serve the search page and the APIs', [
    'serve',
    'serve --host 0.0.0.0 --port 8080',
  ])
    .option('--port <number>', 'overrides Server.Port; 0 picks a free one', wholeNumber(0, LAST_PORT))
    .option('--host <address>', 'overrides Server.Host')
    .action(async (_, command) => (await import('./commands/serve.js')).run(command.optsWithGlobals()));

  addCommand(program, 'search <query...>', 'search from the terminal', [
    'search годовой отчёт',
    `search '"annual leave" -draft mime:pdf' --json`,
  ])
    .option('--page <number>', 'the page of results, counted from 0', wholeNumber(0), 0)
    .option('--numdoc <number>', 'results on a page', wholeNumber(1, MAX_NUMDOC), DEFAULT_NUMDOC)
    .addOption(choice('--how <order>', 'by relevance, or newest first', ['rlv', 'tm']))
    .option('--user <name>', 'search as this person')
    .option('--explain', 'show the parts of each score', false)
    .option('--no-semantic', 'search by words alone, although the config has Semantic')
    .addOption(
      choice('--copies <how>', 'fold copies of one text into one result, or list all', ['fold', 'all']),
    )
    .option('--no-correct', 'search for what was typed, and offer no correction')
    .action(async (words: string[], _, command) =>
      (await import('./commands/search.js')).run(
        words.map((word) => word.trim()).join(' '),
        command.optsWithGlobals(),
      ),
    );

  addCommand(program, 'mcp', 'serve an assistant: the Model Context Protocol on standard input and output', [
    'mcp --user olga',
  ])
    .option('--user <name>', 'find what this person may see; otherwise what a guest may')
    .action(async (_, command) => (await import('./commands/mcp.js')).run(command.optsWithGlobals()));
}

function addInspectionCommands(program: Command): void {
  addCommand(program, 'urls', 'list the known URLs', ['urls', 'urls --state failed'])
    .addOption(choice('--state <state>', 'which ones', URL_STATES))
    .action(async (_, command) => (await import('./commands/urls.js')).run(command.optsWithGlobals()));

  addCommand(program, 'explain <url-or-path>', 'say why a document is or is not in the index', [
    'explain https://wiki.example.com/hr/leave',
    'explain /srv/share/report.docx --user olga',
  ])
    .option('--user <name>', 'also say whether this person may see it, and why')
    .action(async (target, _, command) =>
      (await import('./commands/explain.js')).run(target, command.optsWithGlobals()),
    );

  addCommand(
    program,
    'robots <file-or-url> [url...]',
    'test URLs against a robots.txt, or list its mistakes',
    [
      'robots robots.txt --agent yserver https://example.com/private/',
      'robots https://example.com/robots.txt --agent Yandex --dialect Yandex',
    ],
  )
    .option('--agent <name>', "the crawler's name", 'yserver')
    .addOption(choice('--dialect <dialect>', 'how to read the file', ['Standard', 'Yandex']))
    .action(async (source, urls, _, command) =>
      (await import('./commands/robots.js')).run(source, urls, command.optsWithGlobals()),
    );

  addCommand(program, 'parse <file>', 'show what would be indexed from a file', [
    'parse report.docx',
    'parse scan.pdf --json',
  ])
    .option('--charset <name>', 'overrides what the file declares')
    .action(async (file, _, command: Command) => {
      const configIsExplicit = program.getOptionValueSource('config') !== 'default';
      const options = { ...command.optsWithGlobals<CommonOptions>(), configIsExplicit };
      await (await import('./commands/parse.js')).run(file, options);
    });
}

function addUpkeepCommands(program: Command): void {
  addCommand(program, 'hide [url-or-path...]', 'take documents or folders out of every answer at once', [
    'hide /srv/share/salaries.xlsx https://wiki.example.com/drafts/',
    'hide --undo /srv/share/salaries.xlsx',
    'hide --list',
  ])
    .option('--undo', 'show them again', false)
    .addOption(new Option('--list', 'list what is hidden').default(false).conflicts('undo'))
    .action(async (targets, _, command) =>
      (await import('./commands/hide.js')).run(targets, command.optsWithGlobals()),
    );

  addCommand(program, 'check', 'validate the config and every checksum of the index', ['check']).action(
    async (_, command) => (await import('./commands/check.js')).run(command.optsWithGlobals()),
  );

  addCommand(program, 'backup <folder>', 'copy the index, while indexing and serving go on', [
    'backup /var/backups/yserver',
  ]).action(async (folder, _, command) =>
    (await import('./commands/backup.js')).run(folder, command.optsWithGlobals()),
  );

  addCommand(program, 'rebuild', 'copy the index into a new OpenSearch index, then switch to it', [
    'rebuild',
  ]).action(async (_, command) => (await import('./commands/rebuild.js')).run(command.optsWithGlobals()));
}

/** In `search report -cats`, the last word is not the option `-c`. A leading space says so to the parser. */
export function protectQueryWords(args: readonly string[]): string[] {
  const isConfigPath = (at: number) => ['-c', '--config'].includes(args[at - 1]);
  const commandAt = args.findIndex((arg, at) => !arg.startsWith('-') && !isConfigPath(at));
  const isOption = (arg: string) => /^(-c|-h|--|--[a-z][a-z-]*(=.*)?)$/.test(arg);
  const isQueryWord = (arg: string, at: number) =>
    args[commandAt] === 'search' && at > commandAt && arg.startsWith('-') && !isOption(arg);
  return args.map((arg, at) => (isQueryWord(arg, at) ? ` ${arg}` : arg));
}

/** Each command loads its module only when it runs, so that a cold start stays quick. */
export function createProgram(): Command {
  const program = new Command('yserver')
    .description('Search for websites and intranets, in Russian and English.')
    .version(VERSION, '--version')
    .option('-c, --config <file>', 'the config', './server.config.yml')
    .option('--json', 'print one JSON value', false)
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('Add --help to see the usage.')
    .addHelpText(
      'after',
      '\nTo begin:\n  yserver init https://wiki.example.com/\n  yserver index\n  yserver serve',
    )
    .exitOverride();
  addMainCommands(program);
  addSetupCommands(program);
  addInspectionCommands(program);
  addUpkeepCommands(program);
  return program;
}
