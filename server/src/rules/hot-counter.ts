import { functionOf } from '../keymap/entries';
import { commandIs } from '../knowledge/commands';
import { isSequenceName } from '../knowledge/names';
import { isConsumed, isDrained } from './evidence/bounds';
import { heatedKeys, heatReport, knownHeat } from './evidence/heat';
import { runsScript, type OwnedKey } from './evidence/keys';
import type { Report, Rule, RuleContext } from './rule';

export const hotCounter: Rule = {
  id: 'hot-counter',
  summary: 'One key is written for every request, so one node takes all of that traffic.',
  raisedBy: 'traffic',
  check(context) {
    const writes = heatedKeys(
      context,
      (call, { access }) => access === 'write' && !runsScript(call),
    );
    const warned = new Set<string>();
    return writes.flatMap((write) => {
      const report = judge(context, write);
      if (Array.isArray(report) || report.severity !== 'warning') return report;
      if (knownHeat(context, write.entry!)) return report;
      // A limiter needs its count at once. One fix gathers all the other writes of a function.
      const place = functionOf(write.call);
      if (write.call.reply === 'compared' || warned.has(place))
        return { ...report, severity: 'info' };
      warned.add(place);
      return report;
    });
  },
};

function judge(context: RuleContext, write: OwnedKey): Report | [] {
  const { call, key, entry } = write;
  const counts = commandIs(call.command, 'increment');
  const adds = key.type === 'hyperloglog' || (!!call.members && key.type !== 'hash');
  // A key that is set now and then, and also read, is hot from its reads.
  if (!entry || (!counts && !adds && entry.readers.length > 0)) return [];
  return heatReport(context, write, {
    say: (subject) =>
      `one Redis thread takes each ${call.command} of ${subject}. More nodes would not help.`,
    isSuspect: counts ? !isSequence(write) : adds && !isDrained(entry) && !isConsumed(entry),
  });
}

/** A source of ids moves once for each new thing, and cannot be split. */
function isSequence({ call, key }: OwnedKey): boolean {
  return call.reply === 'used' && [key.pattern.glob, ...call.words].some(isSequenceName);
}
