// Fixes. Most of these only make a fix refuse, so they take more than the rules' guesses do.
import { anyWord, either, firstWord, lastWord, unless, wholeName } from '../words';
import { isLockName } from './keys';

/** A key that one process holds at a time. */
export const isHeldKeyName = either(
  isLockName,
  unless(anyWord('leases? leader'), anyWord('leader-boards?')),
);

/** A key whose stale value would let someone in who should be out. */
export const isAccessKeyName = anyWord(
  'sess sessions? tokens? jti revo[kc]\\w* (?:black|block|deny)-list\\w* bans? banned nonces? otp csrf permissions?',
);

/** A list that another program may take work from. */
export const isWorkListName = anyWord('tasks? jobs? queues? pending outbox');

/** A function that only shows or checks what it is given. */
export const isReportingName = either(
  anyWord('console logger expect assert'),
  firstWord('log debug describe it test'),
  lastWord('log error'),
);

/** A function that may answer differently each time. */
export const isVolatileName = anyWord('date now moment dayjs random uuid\\w* nanoid next');

/** A function that may tell the compiler something about its argument. */
export const isTypeGuardName = anyWord('assert invariant is');

export const isHashFunctionName = either(
  anyWord('\\w*hash\\w* crc fnv murmur djb'),
  wholeName('number parse-int parse-float'),
);

/** A value that is text which tells one thing from another. */
export const isLabelName = lastWord('id key name field slug email url text sku');

/** A folder in which a framework may take every file for a route or a migration. */
export const isScannedFolderName = wholeName(
  'pages routes routers controllers api migrations upgrades',
);

/** A function that may give a key its TTL. */
export const isExpiringName = anyWord('p?expire(?:at)? ttl');

/** The name, without its extension, of a file that is one test and not a set-up for many. */
export const isOneTestName = (name: string): boolean => /[.-](?:test|spec)$/.test(name);

/** A test's path or text whose stubs may stand for a client. A doubt counts, so parts of words do. */
export const mentionsRedis = (text: string): boolean => /redis|valkey|upstash|\bkv\b/i.test(text);

/** A value that may hold wildcards. */
export const isPatternName = anyWord(
  'patterns? glob match wildcard query search filter keys? suffix',
);
