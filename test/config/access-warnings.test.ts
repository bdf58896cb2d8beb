import { expect, test } from 'vitest';
import { accessWarnings } from '../../config/access-warnings.js';
import { parseConfig } from '../../config/load.js';

const USERS = '{ Users: { Name: olga, Token: 0123456789abcdef0123456789abcdef, Groups: [hr, staff] } }';
const PROXY = '{ TrustedProxy: { Addresses: 127.0.0.1 } }';

test.each([
  ['Everyone', USERS, undefined],
  ['[hr, staff]', USERS, undefined],
  ['sales', PROXY, undefined],
  ['Everyone.', USERS, /^\/s.yml:2: .*"Everyone\.".*write Everyone/],
  ['Evryone', PROXY, /"Evryone".*write Everyone/],
  ['HR', USERS, /"HR", but no user is in it\. Did you mean "hr"\?$/],
  ['[hr, sales]', USERS, /"sales", but no user is in it\.$/],
  ['hr', '{}', /"hr", but no user is in it\.$/],
])('Access: %s with the server %s', async (access, server, warning) => {
  const areas = `IndexedArea:\n  - { FilePrefix: /a, Access: ${access} }\n  - { FilePrefix: /a/inherits }`;
  const config = await parseConfig(`${areas}\nServer: ${server}`, '/s.yml');
  expect(accessWarnings(config)).toEqual(warning ? [expect.stringMatching(warning)] : []);
});
