import { addsTo, mayDoTo, type QueueUse } from '../keymap/queues';
import type { Call } from '../model/call';
import { perObject, perPair } from '../model/collections';
import type { KeyMap } from '../model/key-map';
import type { Queue } from '../model/library';
import { cite } from '../model/location';
import { isAtLeast, type Runner } from '../model/witness';
import { isDeclared } from './evidence/keys';
import { fills, keyOf, witnessToCite } from './evidence/job-adders';
import { isWholeProgram, told, witnessOf } from './evidence/witness';
import { code } from './evidence/wording';
import type { Report, Rule } from './rule';

type Ending = 'completed' | 'failed';

export const unboundedRetention: Rule = {
  id: 'unbounded-retention',
  summary: 'A queue keeps its finished jobs for ever, or a session store keeps more than it needs.',
  raisedBy: 'memory',
  check({ keyMap, config, file }) {
    return keyMap.callsIn(file).flatMap((call) => {
      const { library } = call.client;
      if (library?.does !== 'opens' || call.role !== 'owner') return [];
      if (isDeclared(config, 'bounded', keyMap.entryOf(call, call.keys[0]))) return [];
      return (
        library.queues?.flatMap((queue) => keptJobs(keyMap, call, queue) ?? []) ??
        keptSessions(call)
      );
    });
  },
};

function keptJobs(keyMap: KeyMap, call: Call, queue: Queue): Report | undefined {
  const report = { at: call.at, key: keyOf({ call, queue })?.pattern.glob };
  const name = queue.name === '*' ? 'this queue' : `queue ${code(queue.name)}`;
  const runnerOf = (use: QueueUse): Runner => witnessOf(keyMap, use).runner;
  const cleans = mayDoTo(queue, 'cleans', keyMap).filter((use) => runnerOf(use) !== 'nobody');
  const isRegular = (use: QueueUse): boolean =>
    use.queue.timing === 'repeated' ||
    (isAtLeast(runnerOf(use), 'schedule') && runnerOf(use) !== 'unknown');
  if (cleans.some(isRegular)) return undefined;

  const adds = addsTo(queue, keyMap);
  const keeping = isTrimmed(mayDoTo(queue, 'adds', keyMap), queue)
    ? []
    : adds.filter((add) => keeps(add, 'completed', keyMap));
  const filler = keeping.find((add) => fills(add, keyMap));
  const add = filler ?? keeping[0];
  if (add) {
    const cleaner = cleans.find((use) => use.queue.name === queue.name) ?? cleans[0];
    const until = !cleaner
      ? 'for ever'
      : `${cleaner.queue.name === queue.name ? 'until' : 'unless'} ${cite(cleaner.call.at)} cleans them`;
    // A script, or a caller that is not seen, may clean on a schedule. Staff do it by hand.
    const isLeft = cleans.every((use) => runnerOf(use) === 'staff');
    const cause = add.queue.completed === 'kept' ? 'is false' : 'is not set';
    return {
      ...report,
      severity: filler && isLeft ? 'warning' : 'info',
      ...told(
        witnessToCite(keyMap, add),
        `${code(`${add.call.method}()`)} fills ${name}, which keeps completed jobs ${until}: ${code('removeOnComplete')} ${cause}.`,
        [{ at: add.call.at, message: 'Jobs are added here.' }],
      ),
    };
  }
  const users = adds.length > 0 ? adds : queue.completed === 'limited' ? [{ call, queue }] : [];
  if (users.some((use) => keeps(use, 'failed', keyMap)))
    return {
      ...report,
      severity: isWholeProgram(keyMap) ? 'info' : 'hint',
      message: `Failed jobs stay in ${name} until someone removes them, unless they are added with ${code('removeOnFail')}.`,
    };
  // With no add in sight, this object may only work on the queue or watch it.
  const isAddedElsewhere = mayDoTo(queue, 'adds', keyMap).some(
    (use) => use.queue.name === queue.name,
  );
  if (adds.length > 0 || isAddedElsewhere || !keeps({ call, queue }, 'completed', keyMap))
    return undefined;
  return {
    ...report,
    severity: queue.isSetNowhere ? 'info' : 'hint',
    message: `Completed jobs stay in ${name} for ever, unless they are added with ${code('removeOnComplete')}.`,
  };
}

/** A job's own setting wins, then the queue's, then the worker's. */
function keeps({ queue }: QueueUse, ending: Ending, keyMap: KeyMap): boolean {
  if (queue[ending] !== 'unset') return queue[ending] === 'kept';
  return !limitedBy(mayDoTo(queue, 'works', keyMap)).includes(ending);
}

const isTrimmed = perPair((adds: QueueUse[], { name }: Queue): boolean =>
  adds.some(({ queue }) => queue.trimsAll && queue.name === name),
);

const limitedBy = perObject((workers: QueueUse[]): Ending[] =>
  (['completed', 'failed'] as const).filter((ending) =>
    workers.some(({ queue }) => queue[ending] !== 'unset'),
  ),
);

function keptSessions({ at, client, keys }: Call): Report[] {
  const { expire = true, savesAllAt } = client.library!.sessions ?? {};
  const key = keys[0].pattern.glob;
  if (!expire)
    return [
      {
        severity: 'info',
        at,
        key,
        message: `${code(key)} sessions never expire, as ${code('disableTTL')} is set. One stays for each visitor who does not sign out.`,
      },
    ];
  if (!savesAllAt) return [];
  return [
    {
      severity: 'info',
      at,
      key,
      message: `${code(key)} gains a session for every request with no cookie, from bots and health checks too. Set ${code('saveUninitialized: false')}.`,
      related: [{ at: savesAllAt, message: 'Empty sessions are saved here.' }],
    },
  ];
}
