// The process that holds one connection to a file server. It ends when its parent does.
import { codeOf, messageOf } from '../../src/core/errors.js';
import { SmbClient } from './libsmbclient.js';
import { type Operations, operationsOf } from './operations.js';
import type { SmbReply, SmbRequest } from './pool.js';

let operations: Operations | undefined;

function answer({ account, operation, parameters }: SmbRequest): SmbReply {
  try {
    operations ??= operationsOf(new SmbClient(account));
    return { result: Reflect.apply(operations[operation], undefined, parameters) };
  } catch (error) {
    return { error: codeOf(error) ?? messageOf(error) };
  }
}

process.on('message', (request: SmbRequest) => process.send?.(answer(request)));
// Ctrl+C reaches the whole group, and the parent decides when to stop.
process.on('SIGINT', () => {});
