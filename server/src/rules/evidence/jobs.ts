// Listing a queue's jobs with no range reads a whole collection, and then each job's hash.
import { mayDoTo } from '../../keymap/queues';
import type { Call } from '../../model/call';
import { cite } from '../../model/location';
import { isAtLeast, isUsual } from '../../model/witness';
import type { Report, RuleContext } from '../rule';
import { isDeclared } from './keys';
import { measuredBig } from './size';
import { isRoutine, told, witnessOf } from './witness';
import { code } from './wording';

export function wholeJobLists(context: RuleContext): Report[] {
  return context.keyMap.callsIn(context.file).flatMap((call) => {
    const { library } = call.client;
    // No more jobs are active than the workers can run at once.
    if (library?.does !== 'lists' || library.state === 'active') return [];
    return (call.role === 'owner' && call.extent === 'whole' && judge(context, call)) || [];
  });
}

function judge(context: RuleContext, call: Call): Report | undefined {
  const { state = '', queues = [] } = call.client.library!;
  const entry = context.keyMap.entryOf(call, call.keys[0]);
  if (isDeclared(context.config, 'bounded', entry)) return undefined;
  const [queue] = queues;
  const name = queue.name === '*' ? 'a queue' : code(queue.name);
  const loads = `${code(`${call.method}()`)} loads every ${state && `${state} `}job of ${name}`;
  const report = { at: call.at, key: entry?.pattern.glob };
  const measured = entry && measuredBig(context, entry);
  if (measured)
    return {
      ...report,
      severity: measured.severity,
      message: `${loads} from ${measured.subject}.`,
    };

  // Workers drain waiting jobs. Delayed ones pile up until they are due, and finished ones if kept.
  const isNeverCleaned = mayDoTo(queue, 'cleans', context.keyMap).length === 0;
  const filler = mayDoTo(queue, 'adds', context.keyMap).find(
    (add) =>
      add.queue.name === queue.name &&
      isRoutine(witnessOf(context.keyMap, add)) &&
      (state === 'delayed'
        ? add.queue.timing === 'delayed'
        : state === 'completed' &&
          isNeverCleaned &&
          ['unset', 'kept'].includes(add.queue.completed)),
  );
  const witness = witnessOf(context.keyMap, { call });
  const isBusy = isAtLeast(witness.runner, 'job') && isUsual(witness.path);
  const growth = filler ? `, and ${cite(filler.call.at)} keeps adding them` : '';
  return {
    ...report,
    severity: filler && isBusy ? 'warning' : 'info',
    ...told(
      witness,
      `${loads}${growth}. Pass a range, or fetch a job by its id.`,
      filler ? [{ at: filler.call.at, message: 'Jobs are added here.' }] : [],
    ),
  };
}
