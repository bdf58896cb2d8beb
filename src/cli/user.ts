import type { Config } from '../../config/config.js';
import type { Identity } from '../core/acl.js';
import { log } from './output.js';

/** The person whom `--user` names, if it is given. */
export async function callerNamed(config: Config, name: string | undefined): Promise<Identity | undefined> {
  if (name === undefined) return undefined;
  const person = await (await import('../http/access/accounts.js')).lookUpAccount(config, name);
  if (person.name === undefined) log(`The account ${name} is disabled, so it sees what a guest does.`);
  return person;
}
