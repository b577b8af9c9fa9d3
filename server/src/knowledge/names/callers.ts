// What names suggest of who runs a call.
import { anyWord, both, either, firstWord, lastWord, unless, wholeName, wordsIn } from '../words';

/** A role, a flag or a part of a site that only staff have. */
export const isStaffName = unless(
  either(
    anyWord('admins? administrators? moderators? staff super-(?:user|admin) sys-admin is-mod'),
    anyWord('back-office global-mods? privileged'),
    wholeName('mods? operators?'),
  ),
  anyWord('non not no or supabase firebase db client sdk'),
);

/** An option or a decorator that says who may use a route. */
export const isAccessName = anyWord(
  'roles? scopes? auth authori[sz]ed? permissions? access guards? pre on-request before middlewares?',
);

/** A function that throws unless the caller has some right. */
export const isAssertionName = firstWord('assert require ensure check verify validate must only');

/** A setting that only the operators' own machines know. */
export const isSecretName = either(
  lastWord('secret token (?:api|auth|admin|access)-key password'),
  (name) => name.endsWith('_KEY'),
);

/** What most requests have, so that a test for it leaves out few of them. */
export const isUsuallyPresentName = unless(
  anyWord(
    'user session token authorization authenticated logged-in redis client ready connected enabled?',
  ),
  anyWord('clear flush reset delete force'),
);

export const isRouterName = either(
  lastWord('app router routes? server fastify api hono procedure'),
  wholeName('instance'),
);

/** The decorator that gives a class's routes their prefix, or a project's own version of it. */
export const isControllerName = lastWord('controller');

export const isAppName = wholeName('app application server fastify');

/** A segment of a route or a file's path that is for operators, and not for users. */
export const isOperatorAreaName = either(
  isStaffName,
  wholeName('internal debug ops maintenance moderation test testing dev'),
);

export const isProbeName = wholeName(
  '(?:health(?:-check)?|healthz|ready|readyz|readiness|livez|liveness|ping)(?:-(?:controller|routes?|router))?',
);

/** These are about the service only at the top of a site: `/orders/7/status` is about an order. */
export const isServiceStatusName = wholeName('status metrics? info version');

export const isScheduleAreaName = wholeName('crons?(?:-jobs?)? scheduled');

export const isScheduleName = either(isScheduleAreaName, anyWord('crons?'));

/** An option that gives a timer's period, in milliseconds or as a cron expression. */
export const isPeriodName = lastWord(
  'interval every delay period ms milliseconds cron(?:-time)? pattern expression rule schedule',
);

export const isMigrationName = either(firstWord('migrate backfill seed'), anyWord('migrations?'));

export const isStartUpName = either(
  wholeName('main start boot bootstrap init initiali[sz]e setup shutdown'),
  isMigrationName,
);

/** A function that does a job, and does not only queue or describe one. */
export const isWorkerName = either(
  anyWord('process(?:or)? handler? run execute perform worker'),
  wholeName('default'),
);

/** Something that a user does once in a long while, however often they visit. */
export const isRareActionName = anyWord(
  `sign-up register registration reset install uninstall import flush purge rebuild migrate backfill
  change-password delete-account two-factor 2-fa mfa`,
);

const ENDINGS = `delete deletion remove removal destroy revoke cancel end archive (?:un)?ban (?:de|re)activate
  (?:de|un)-register un-link roll-back restore disable clear clean(?:-up)? invalidate`;

/** An action that ends or sets up something, which happens far less often than the thing is used. */
export const isOccasionalName = either(
  isRareActionName,
  firstWord(ENDINGS),
  lastWord(ENDINGS),
  both(firstWord('save set update change post put patch'), lastWord('config settings preferences')),
);

const EDITS = 'delete remove patch put update upsert edit';

/** A route that changes or deletes what is already there, by its method or its name. */
export const isEditName = either(firstWord(EDITS), lastWord(EDITS));

/** A helper from outside the workspace that keeps what a function returns. */
export const isMemoizerName = anyWord('memo memoi[sz]ed? cached? remember lru');

export const isTestModeName = either(
  wholeName('is-test(?:s|ing)? vitest'),
  anyWord('test-(?:env|mode) is-test'),
  firstWord('jest'),
  (name) => name.startsWith('TEST_'),
);

/** A flag that keeps a loop going while it is set, and one that ends it. */
export const isRunningName = lastWord('running active enabled started alive polling');
export const isStoppedName = anyWord(
  'stop(?:ped|ping)? closed? closing destroyed disposed cancell?ed aborted shut(?:ting)?-down done finished',
);

/** A method's name that is too long to be shared by chance. */
export const isTellingName = (name: string): boolean => wordsIn(name).length > 2;

/** What middleware calls to pass a request on. */
export const isNextName = (name: string): boolean => name === 'next';

/** A function that gives the time, as `Date.now` does. */
export const isNowName = (name: string): boolean => name === 'now';

/** A function that always throws. */
export const isRefusalName = either(
  firstWord('throw fail bail abort forbid(?:den)? unauthori[sz]ed deny'),
  wholeName('not-found'),
);

export const isTestWord = anyWord('tests? testing e-2-e');
