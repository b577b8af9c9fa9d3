// What names suggest of keys: locks, caches, counters, and who fills them.
import { anyWord, either, firstWord, lastWord, wholeName } from '../words';

export const isLockName = anyWord('(?:red)?locks? mutex semaphore permits?');

// Caches and counters

export const isCacheName = anyWord('cached?');

export const isCacheFillName = firstWord('set put store write save');

/** A function whose result could not be had again. */
export const isCreatingName = anyWord(
  'create insert upsert save register generate random uuid hash sign issue mint encrypt send',
);

/** A function that deletes a cached value because it has changed, not because its entity is gone. */
export const isInvalidatingName = anyWord('bust invalidate refresh update');

export const isLoadingName = anyWord('query find select fetch load aggregate');

/** A part of a key that takes few values. */
export const isKindName = lastWord(
  `type kind status state mode lang language locale region country currency category provider
  platform source service chain chain-id network model tier plan level rating metric event action`,
);

/** A counter, or a part of its key, that matters only for a while. */
export const isTransientName = anyWord(
  'rate-limit(?:er)? throttle attempts? retry retries failures? ip session request',
);

/** Something that happens about once in the life of an account. */
export const isAccountEventName = anyWord(
  `sign-up welcome onboarding invite invitation verification reset-password password-reset
  delete-(?:user|account) account-deletion`,
);

export const isUrlName = lastWord('url uri dsn');

// Who fills a key

/** As a hash's field, one of a few things, though the code does not list them. */
export const isFieldName = either(
  lastWord(
    `(?:field|prop|property|attr|attribute|metric|stat|counter|action|event|feature|flag|setting|option|method|reason|reaction|emoji|queue|label)(?:-(?:name|key|code))?`,
  ),
  wholeName('name key k res result reply'),
);

export const isClockName = anyWord('hours? minutes?');

/** A member that tells nothing of what it is. */
export const isBlankName = either(
  wholeName('values? val member key item data entry element stringify string argv now get random'),
  wholeName('join replace split slice (?:flat-)?map filter first last \\w? args?'),
  firstWord('parse to'),
);

/** Operators or whole organisations make these, so there are dozens or thousands, and not millions. */
const FEW = `team org organi[sz]ation tenant workspace worker server node instance host process pod
  gateway webhook template plugin app service chain shard queue cron metric feature flag model label
  index table topic module coin algo(?:rithm)? provider region role`;

export const isFewName = lastWord(`(?:${FEW.split(/\s+/).join('|')})(?:-(?:id|name|key))?`);

/** There are as many of these as the application has records. */
export const isRecordIdName = lastWord('id uuid');

export const isUserName = anyWord('users? uid visitors? customers? players?');

/** People, and what they leave behind with each visit. */
export const isCrowdName = either(
  isUserName,
  anyWord('sessions? email ip url events? orders? messages? jobs?'),
);

/** A key that operators fill. */
export const isConfigurationName = anyWord(
  `plugins? categor(?:y|ies|ization) settings configs? rules roles relays schema migrations? cron locales
  themes (?:white|allow)-list navigation templates? gateways? webhooks? workers servers services nodes instances
  admins moderators`,
);

/** A function that empties a whole store, and does not end one entity's life. */
export const isClearAllName = firstWord(
  '(?:clear|flush|reset|purge|wipe|drop|delete|remove)-(?:all|everything)',
);

/** A key whose members wait to be dealt with. */
export const isBacklogName = anyWord('queues? pending backlog dirty outbox buffer');

/** A key that lists who is connected now. */
export const isPresenceName = anyWord('conns? connections? connected sockets? online presence');

/** A key that lists the records of some kind. */
export const isIndexName = lastWord('index idx');

export const isSweepName = anyWord('clean(?:-up)? prune sweep expired? stale reap');

/** A key that holds one small value. */
export const isSmallValueName = either(
  anyWord('lease token flag cursor counter version etag timestamp'),
  lastWord('count'),
);

/** A counter that hands out ids. */
export const isSequenceName = anyWord('next seq sequence ids?');

/** The number at its end stands apart, as in `:0` or `shard3`, and is not part of a word like `v2`. */
export const isNumberedCopyName = (name: string): boolean =>
  /(?:\W|_|copy|shard|replica)\d+$/i.test(name);
