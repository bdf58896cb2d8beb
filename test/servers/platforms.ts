// The real programs that presets are for, each from its Debian package, with pages of its own.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../support/folders.js';
import { freePort, serverFolder, startDaemon } from './daemons.js';

/** A word of its own for each number. */
export const wordFor = (n: number) => `topic${[...String(n)].map((digit) => 'abcdefghij'[digit]).join('')}`;
export const range = (count: number) => Array.from({ length: count }, (_, n) => n);

function run(cwd: string, command: string, args: string[], env = {}) {
  const PATH = `${process.env.PATH}:/usr/sbin`;
  execFileSync(command, args, { cwd, env: { ...process.env, PATH, ...env }, stdio: 'pipe' });
}

/** A web root that shows an installed program, and can take files of its own. */
function linkInto(root: string, installed: string, except: string[]) {
  mkdirSync(root, { recursive: true });
  for (const name of readdirSync(installed).filter((each) => !except.includes(each))) {
    symlinkSync(join(installed, name), join(root, name));
  }
}

/** Every request, also for a static file, adds a line to `access.log`. */
async function startPhp(port: number, folder: string, env = {}) {
  writeFiles(folder, {
    'router.php': `<?php file_put_contents(__DIR__ . '/access.log', "$_SERVER[REQUEST_URI]\\n", FILE_APPEND);
      if (file_exists(__DIR__ . '/prepend.php')) require __DIR__ . '/prepend.php';
      if (!is_file(__DIR__ . '/root/wp-config.php') || !str_contains($_SERVER['REQUEST_URI'], '.xml')) return false;
      // WordPress makes its sitemaps, and relies on a rewrite rule for that.
      require __DIR__ . '/root/index.php';`,
  });
  const args = ['-d', 'opcache.enable_cli=1', '-S', `127.0.0.1:${port}`, '-t', `${folder}/root`];
  await startDaemon(port, 'php', [...args, `${folder}/router.php`], env);
  return { origin: `http://127.0.0.1:${port}`, folder };
}

export async function startMediaWiki(language: string, pages: Record<string, string>, uploads = {}) {
  const port = await freePort();
  const revision = ([title, text]) =>
    `<page><title>${title}</title><revision><timestamp>2099-01-01T00:00:00Z</timestamp>
      <contributor><username>Admin</username></contributor><text>${text}</text></revision></page>`;
  const folder = serverFolder({
    'pages.xml': `<mediawiki version="0.11">${Object.entries(pages).map(revision).join('')}</mediawiki>`,
  });
  writeFiles(join(folder, 'uploads'), uploads);
  linkInto(join(folder, 'root/wiki'), '/usr/share/mediawiki', ['images', 'LocalSettings.php']);
  const env = { MW_CONFIG_FILE: join(folder, 'Settings.php') };
  const maintain = (script: string, args: string) =>
    run(folder, 'php', [`/usr/share/mediawiki/maintenance/${script}.php`, ...args.split(' ')], env);
  maintain(
    'install',
    `--dbtype sqlite --dbpath ${folder}/db --confpath ${folder} --lang ${language} --scriptpath /wiki ` +
      `--server http://127.0.0.1:${port} --pass a-long-test-password Wiki Admin`,
  );
  writeFiles(folder, {
    'Settings.php': `<?php require __DIR__ . '/LocalSettings.php';
      $wgEnableUploads = true; $wgFileExtensions[] = 'txt'; $wgUploadDirectory = __DIR__ . '/root/wiki/images';
      $wgCacheDirectory = __DIR__ . '/cache'; $wgJobRunRate = 0; $wgUsePathInfo = true;`,
  });
  maintain('importDump', '--no-updates pages.xml');
  if (Object.keys(uploads).length > 0) maintain('importImages', 'uploads');
  return startPhp(port, folder, env);
}

export async function startDokuWiki(files: Record<string, string>) {
  const folder = serverFolder({
    'prepend.php': "<?php define('DOKU_CONF', __DIR__ . '/');",
    'local.php': "<?php $conf['savedir'] = __DIR__ . '/data'; $conf['updatecheck'] = 0;",
    ...files,
  });
  for (const name of 'attic cache index locks log media media_attic media_meta meta pages tmp'.split(' ')) {
    mkdirSync(join(folder, 'data', name), { recursive: true });
  }
  symlinkSync('/usr/share/dokuwiki', join(folder, 'root'));
  return startPhp(await freePort(), folder);
}

/** `content` is PHP that fills the new site. */
export async function startWordPress(theme: string, content: string) {
  const [port, databasePort] = [await freePort(), await freePort()];
  const folder = serverFolder({
    'start.sql': 'CREATE DATABASE wordpress;',
    'root/wp-config.php': `<?php
      define('DB_NAME', 'wordpress'); define('DB_USER', 'root'); define('DB_PASSWORD', '');
      define('DB_HOST', '127.0.0.1:${databasePort}'); define('WP_DEFAULT_THEME', '${theme}');
      define('WP_HOME', 'http://127.0.0.1:${port}'); define('WP_SITEURL', WP_HOME);
      define('WP_HTTP_BLOCK_EXTERNAL', true); define('DISABLE_WP_CRON', true);
      $table_prefix = 'wp_'; require_once ABSPATH . 'wp-settings.php';`,
    'install.php': `<?php define('WP_INSTALLING', true); function wp_mail() {}
      require 'root/wp-load.php'; require ABSPATH . 'wp-admin/includes/upgrade.php';
      add_filter('pre_http_request', fn() => new WP_Error());
      wp_install('Company news', 'admin', 'admin@example.test', true); ${content}`,
  });
  // WordPress looks for its config beside the real path of its scripts.
  const installed = readdirSync('/usr/share/wordpress').filter((name) => /^(?!wp-config|\.)/.test(name));
  run('/usr/share/wordpress', 'cp', ['-r', ...installed, join(folder, 'root')]);
  run(folder, 'sh', ['-c', 'find root -xtype l -delete']);
  const database = ['--no-defaults', `--datadir=${folder}/db`, '--innodb-log-file-size=4M'];
  run(folder, 'mariadb-install-db', [...database, '--auth-root-authentication-method=normal']);
  await startDaemon(databasePort, 'mariadbd', [
    ...database,
    ...['--user=root', '--bind-address=127.0.0.1', `--port=${databasePort}`],
    ...[`--socket=${folder}/db.sock`, `--init-file=${folder}/start.sql`],
  ]);
  run(folder, 'php', ['install.php']);
  return startPhp(port, folder);
}

async function startApache(folder: string, modules: string, settings: string) {
  const port = await freePort();
  const load = (name: string) => `LoadModule ${name}_module /usr/lib/apache2/modules/mod_${name}.so`;
  writeFiles(folder, {
    'apache.conf': `${`mpm_prefork authz_core mime dir ${modules}`.split(' ').map(load).join('\n')}
      ServerName 127.0.0.1
      Listen 127.0.0.1:${port}
      User nobody
      Group nogroup
      TypesConfig /etc/mime.types
      DefaultRuntimeDir ${folder}
      PidFile apache.pid
      ErrorLog error.log
      CustomLog access.log "%U%q"
      DocumentRoot root
      ${settings}`,
  });
  await startDaemon(port, 'apache2', ['-d', folder, '-f', 'apache.conf', '-DFOREGROUND']);
  return { origin: `http://127.0.0.1:${port}`, folder };
}

export function startApacheListing(files: Record<string, string>) {
  const folder = serverFolder();
  writeFiles(join(folder, 'root'), files);
  return startApache(
    folder,
    'alias autoindex',
    'Options Indexes\nInclude /etc/apache2/mods-available/autoindex.conf',
  );
}

/** Serves `root` in a folder, with listings. */
export async function startNginx(folder: string) {
  const port = await freePort();
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path temp;`,
  );
  writeFiles(folder, {
    'nginx.conf': `daemon off; pid nginx.pid; events {}
      http {
        ${temporary.join(' ')} include /etc/nginx/mime.types; log_format short $request_uri;
        server { listen 127.0.0.1:${port}; access_log access.log short; root root; autoindex on; }
      }`,
  });
  await startDaemon(port, 'nginx', ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr']);
  return { origin: `http://127.0.0.1:${port}`, folder };
}

/** Each item of `commits` is the files that one commit writes. */
export function startCgit(commits: Record<string, string>[]) {
  const folder = serverFolder({ 'root/.keep': '' });
  const repository = join(folder, 'tools');
  const author = ['-c', 'user.name=Admin', '-c', 'user.email=admin@example.test'];
  run(folder, 'git', ['init', '-b', 'main', repository]);
  for (const files of commits) {
    writeFiles(repository, files);
    run(repository, 'git', ['add', '.']);
    run(repository, 'git', [...author, 'commit', '-m', 'Change files']);
  }
  run(repository, 'git', ['branch', 'old', 'HEAD~']);
  writeFiles(folder, {
    cgitrc: `virtual-root=/cgit/\nsnapshots=tar.gz zip\nenable-blame=1\nenable-index-links=1\nmax-stats=year
      repo.url=tools\nrepo.path=${repository}/.git\n`,
  });
  const settings = `ScriptAlias /cgit/ /usr/lib/cgit/cgit.cgi/\nSetEnv CGIT_CONFIG ${folder}/cgitrc`;
  return startApache(folder, 'alias cgi env', settings);
}

/** Builds documentation from its sources into `root/docs`, and serves it. */
export function startBuilt(files: Record<string, string>, command: string) {
  const folder = serverFolder(files);
  const [program, ...args] = command.split(' ');
  run(folder, program, args);
  return startNginx(folder);
}
