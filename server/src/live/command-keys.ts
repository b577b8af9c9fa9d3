import { exists, getKeyIndexes } from '@ioredis/commands';
import type { RawName } from './names';

/** The key names among a command's words. All the other arguments may be values, and go no further than this. */
export function keysOfCommand([name = '', ...args]: RawName[]): RawName[] {
  const command = name.toLowerCase();
  // Module commands (JSON.GET, BF.ADD) start with their key; those of the search module with an index.
  if (!exists(command) || command in Object.prototype)
    return /^(json|bf|cf|cms|topk|tdigest)\./.test(command) ? args.slice(0, 1) : [];
  // The library trusts a count of keys, and anyone can send a server `EVAL x 999999999999`.
  const sane = args.map((arg, at) =>
    at < 2 && Number(arg) > args.length ? '0' : at === 0 && arg in Object.prototype ? '' : arg,
  );
  return getKeyIndexes(command, sane).flatMap((at) => args[at as number] ?? []);
}
