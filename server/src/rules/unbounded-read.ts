import { besideCall } from '../keymap/entries';
import { commandIs } from '../knowledge/commands';
import type { Call } from '../model/call';
import type { Severity } from '../model/finding';
import { holesOf, scopeOf } from '../model/key-pattern';
import { isAtLeast, type Witness } from '../model/witness';
import { formatCount } from '../report/figures';
import { isMainDatabase } from './evidence/database';
import { wholeJobLists } from './evidence/jobs';
import { ownedKeys, type OwnedKey } from './evidence/keys';
import { sizeOf, weighedBySize, type Size } from './evidence/size';
import { told, weighed, witnessOf } from './evidence/witness';
import { unknownSize } from './evidence/wording';
import type { Report, Rule, RuleContext } from './rule';

const WASTE: Partial<Record<Call['reply'], string>> = {
  counted: ' The reply is only counted.',
  compared: ' The reply is only counted.',
  sliced: ' Only a part of the reply is used.',
  searched: ' The reply is only searched for one member.',
};

export const unboundedRead: Rule = {
  id: 'unbounded-read',
  summary: 'A whole collection is read in one command, and the collection can be big.',
  raisedBy: 'traffic',
  check(context) {
    const reads = ownedKeys(context, (call, { access }) =>
      access === 'read'
        ? isWide(call, context)
        : access === 'remove' && commandIs(call.command, 'traverses'),
    );
    const wasteful = context.calls.filter(
      ({ role, form, extent, reply }) =>
        role === 'relay' && form !== 'wrapper' && extent === 'whole' && reply === 'counted',
    );
    return [
      ...reads.flatMap((read) => judge(context, read) ?? []),
      ...wholeJobLists(context),
      ...wasteful.map(({ at, command }): Report => ({
        severity: 'info',
        at,
        message: `${command} fetches every element only to count them. Let Redis count.`,
      })),
    ];
  },
};

function isWide({ extent, size = 0 }: Call, { config }: RuleContext): boolean {
  return extent === 'bounded' ? size > config.thresholds.elements : extent !== undefined;
}

function actionOf({ command, extent, size }: Call): string {
  if (!extent) return 'searches';
  if (commandIs(command, 'transfer')) return 'works through all of';
  if (extent === 'bounded') return `reads up to ${formatCount(size!)} items of`;
  return extent === 'whole' ? 'reads all of' : 'reads a range with no limit from';
}

function judge(context: RuleContext, read: OwnedKey): Report | undefined {
  const { call, entry } = read;
  const size = sizeOf(context, read);
  if (size === 'harmless') return undefined;
  const witness = witnessOf(context.keyMap, read);
  const key = entry?.pattern.glob;
  const waste = (call.extent === 'whole' && WASTE[call.reply]) || '';
  const does = `${call.command} blocks Redis while it ${actionOf(call)}`;
  if (typeof size === 'string') {
    if (!call.extent) return undefined;
    // A script holds the server for all that it reads, and a REST reply has a size limit.
    const isAlwaysWhole = (call.form === 'lua' || call.form === 'rest') && !!call.range;
    const isPlausible =
      call.extent === 'whole' &&
      (size === 'unwritten' || waste !== '' || isAlwaysWhole) &&
      !commandIs(call.command, 'transfer');
    // A script that stops at a limit expects more items than that, and has read them all.
    const isCutShort = call.form === 'lua' && call.range?.isWhole && call.reply === 'sliced';
    const severity = weighed(isCutShort ? 'warning' : isPlausible ? 'info' : 'hint', witness);
    return {
      severity,
      at: call.at,
      key,
      ...told(witness, `${does} ${unknownSize(key, size)}.${waste}`),
    };
  }
  const everyShard = holesOf(read.key.pattern).some(({ shard }) => shard?.pick === 'every');
  const aside = everyShard ? ' Reading every shard moves as much as reading one big key.' : waste;
  return {
    severity:
      size.kind === 'known'
        ? size.severity
        : weighedBySize(severityOf(context, read, size, witness), size, witness, context.keyMap),
    at: call.at,
    key,
    ...told(witness, `${does} ${size.subject}.${aside}`, size.related),
  };
}

function severityOf(
  context: RuleContext,
  { call, key, entry }: OwnedKey,
  size: Size,
  witness: Witness,
): Severity {
  const { extent, reply } = call;
  const isShared = scopeOf(key.pattern) !== 'per-entity';
  // A range is often a window of time, and as small as the window. A search may end early.
  if (extent !== 'whole' && extent !== 'bounded')
    return extent === 'open' || (isShared && (extent || size.kind === 'big')) ? 'info' : 'hint';
  if (size.kind === 'small') return 'info';
  const isWasted = reply === 'counted' || reply === 'sliced';
  const isAside = isAtLeast(witness.runner, 'route') && witness.path !== 'always';
  if (size.kind === 'big') return isAside && !isWasted ? 'info' : 'warning';
  // A script that goes through it all holds the server for much longer than the read does.
  const isWorkedThrough = call.form === 'lua' && besideCall(entry!.deletes, call).length === 0;
  if (isShared) return isWasted || (isWorkedThrough && !isAside) ? 'warning' : 'info';
  const isRepeated =
    (size.holdsCrowd && witness.runner === 'timer' && !isAside) ||
    (size.holdsHistory && isAtLeast(witness.runner, 'route'));
  return isRepeated && !isMainDatabase(context.keyMap) ? 'warning' : 'info';
}
