import { messageOf } from './errors.js';

/** How `yserver check` fared with one service that the config names. */
export interface ConnectionCheck {
  /** Its key in the config, or its area's name. */
  readonly name: string;
  readonly works: boolean;
  readonly message: string;
}

/** `connect` says what answered, or rejects with why nothing did. */
export function tryConnection(name: string, connect: () => Promise<string>): Promise<ConnectionCheck> {
  return connect().then(
    (message) => ({ name, works: true, message }),
    (error) => ({ name, works: false, message: messageOf(error) }),
  );
}
