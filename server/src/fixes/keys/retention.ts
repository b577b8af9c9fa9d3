// How many finished jobs a Bull or BullMQ queue should keep.
import { ts } from 'ts-morph';
import { addsTo, mayDoTo } from '../../keymap/queues';
import type { Call } from '../../model/call';
import type { Queue } from '../../model/library';
import { cite } from '../../model/location';
import type { Draft } from '../editing/draft';
import { importsOf, packageOf } from '../editing/modules';
import { filesWith } from '../editing/references';
import { nameFrom } from '../editing/reuse';
import { variablesIn } from '../editing/scope';
import { find, nodeAt, sourceOf } from '../editing/source';
import { Harm, refuse } from '../fix';

/** Enough to look into what happened lately, and to await a job's result. */
export const LIMITS = [
  { option: 'removeOnComplete', ending: 'completed', count: 1000, days: 7 },
  { option: 'removeOnFail', ending: 'failed', count: 5000, days: 30 },
] as const;

type Limit = (typeof LIMITS)[number];

/**
 * The limits that a queue lacks, by option. A default would override a worker's limit, so none is
 * given where a worker may have one.
 */
export function missingLimits(
  call: Call,
  draft: Draft,
  { overridesFalse }: { overridesFalse: boolean },
): Map<string, string> {
  const { keyMap } = draft.analysis;
  const queues = call.client.library!.queues!;
  const adds = queues.flatMap((queue) => addsTo(queue, keyMap));
  const keeper = [...queues.map((queue) => ({ call, queue })), ...adds].find(
    ({ queue }) => queue.completed === 'kept',
  );
  if (keeper && !overridesFalse)
    refuse(`\`removeOnComplete\` is false at ${cite(keeper.call.at)}. Give it a limit there.`);
  const workers = queues.flatMap((queue) => mayDoTo(queue, 'works', keyMap));
  const lacks = (queue: Queue, { ending }: Limit): boolean =>
    queue[ending] === 'unset' || (queue[ending] === 'kept' && ending === 'completed');
  const all = [...queues, ...workers.map(({ queue }) => queue)];
  const missing = LIMITS.filter((limit) => all.every((queue) => lacks(queue, limit)));
  const isEnough = missing[0] === LIMITS[0] || queues.every((queue) => !lacks(queue, LIMITS[0]));
  if (missing.length === 0 || !isEnough)
    refuse('A limit may already be set, for a worker or for another queue that is made here.');
  // A default that every job overrides is left out, unless it is shared with other queues.
  const needed = missing.filter((limit) =>
    adds.some(({ queue }) => lacks(queue, limit) || queue[limit.ending] === 'unknown'),
  );
  if (adds.length > 0 && needed.length === 0 && draft.places === 1)
    refuse(`The job at ${cite(adds[0].call.at)} has its own setting, which overrides a default.`);
  const users = [call, ...[...adds, ...workers].map((use) => use.call)];
  return new Map(
    (needed.length > 0 && draft.places === 1 ? needed : missing).map((limit) => [
      limit.option,
      limitElsewhere(draft, queues, limit) ??
        namedLimit(draft, call, limit.option) ??
        (keepsByAge(draft, users) ? `{ age: ${limit.days} * 24 * 60 * 60 }` : `${limit.count}`),
    ]),
  );
}

/**
 * Where the code around a queue looks jobs up by id, a burst must not push out one that is still
 * asked for. An age needs BullMQ 2, or Bull 4.10 for its typings.
 */
function keepsByAge({ analysis, options }: Draft, users: Call[]): boolean {
  const [{ at, client }] = users;
  const [name, least] = client.library!.package.includes('bullmq')
    ? ['bullmq', 2000]
    : ['bull', 4010];
  const range = packageOf(analysis, at.file)?.manifest.dependencies?.[name];
  const [, major, minor] = /(\d+)\.(\d+)/.exec(range ?? '') ?? [];
  const version = 1000 * Number(major) + Number(minor);
  if (!version || (options.isTrial && version >= least)) return false;
  const isNear = (file: string): boolean =>
    users.some((user) => user.at.file === file) || importsOf(analysis, file).includes(at.file);
  const isLookedUp = ['.getJob(', 'Job.fromId(']
    .flatMap((lookUp) => filesWith(analysis, lookUp))
    .some((file) => analysis.roleOf(file) === 'application' && isNear(file));
  if (isLookedUp && version < least)
    throw new Harm(
      'Jobs are looked up by id, and this version cannot keep them by age. Call `clean()` on a schedule.',
    );
  return isLookedUp;
}

/** A limit trims the whole queue, so one that another producer has chosen must be kept to. */
function limitElsewhere(
  draft: Draft,
  queues: Queue[],
  { option, ending }: Limit,
): string | undefined {
  const other = queues
    .flatMap((own) =>
      mayDoTo(own, 'opens', draft.analysis.keyMap).filter(({ queue }) => queue.name === own.name),
    )
    .find(({ queue }) => !queue.name.includes('*') && queue[ending] === 'limited');
  if (!other) return undefined;
  const { file, start } = other.queue.openedAt ?? other.call.at;
  const opening = ts.findAncestor(nodeAt(draft.source(file), start), ts.isCallOrNewExpression);
  const value = (opening ? find(opening, ts.isPropertyAssignment) : []).find(
    ({ name }) => name.getText() === option,
  )?.initializer;
  if (!value || variablesIn(value).length > 0)
    refuse(
      `The same queue has its own \`${option}\` at ${cite(other.call.at)}. Share that setting.`,
    );
  return ts.isObjectLiteralExpression(value)
    ? `{ ${value.properties.map((property) => property.getText()).join(', ')} }`
    : value.getText();
}

/** A constant that the package gives that option elsewhere is its policy. */
function namedLimit(draft: Draft, { at }: Call, option: string): string | undefined {
  const { analysis } = draft;
  const place = nodeAt(draft.source(at.file), at.start);
  const pattern = new RegExp(`\\b${option}: (?=[A-Z][A-Z\\d_]+\\s*[,}\\n])`);
  for (const file of draft.options.isTrial ? [] : filesWith(analysis, option)) {
    const match = pattern.exec(analysis.text(file)!);
    const value = match && nodeAt(sourceOf(analysis, file), match.index + match[0].length);
    const name = value && ts.isIdentifier(value) && nameFrom(draft, place, value);
    if (name) return name;
  }
  return undefined;
}
