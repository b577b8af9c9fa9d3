import { besideCall } from '../keymap/entries';
import { commandIs } from '../knowledge/commands';
import { isLockName, isSmallValueName } from '../knowledge/names';
import type { Call, KeyUse } from '../model/call';
import { scopeOf } from '../model/key-pattern';
import { fillOf } from './evidence/fill';
import { ownedKeys, type OwnedKey } from './evidence/keys';
import { sizeOf, weighedBySize } from './evidence/size';
import { isUntraced, told, weighed, witnessOf } from './evidence/witness';
import { isCollection, unknownSize } from './evidence/wording';
import type { Report, Rule, RuleContext } from './rule';

export const blockingDelete: Rule = {
  id: 'blocking-delete',
  summary: 'DEL frees a collection that can be big while every other client waits.',
  raisedBy: 'traffic',
  check: (context) =>
    context.measurements.lazyDelete
      ? []
      : ownedKeys(context, frees).flatMap((deletion) => judge(context, deletion)),
};

/** RENAME frees what its second key held. */
function frees({ command }: Call, { access }: KeyUse): boolean {
  return (
    commandIs(command, 'frees-inline') &&
    access === (commandIs(command, 'transfer') ? 'write' : 'delete')
  );
}

function judge(context: RuleContext, deletion: OwnedKey): Report | [] {
  const { call, key, entry } = deletion;
  const size = sizeOf(context, deletion);
  if (size === 'harmless') return [];
  const witness = witnessOf(context.keyMap, deletion);
  const glob = entry?.pattern.glob;
  const isRename = key.access === 'write';
  const say = (subject: string): string =>
    `${call.command} blocks Redis while it frees ${subject}. ${isRename ? 'UNLINK it first.' : 'UNLINK would not.'}`;
  if (typeof size === 'object') {
    // A key that is built and then renamed is there to delete only after a failure.
    const isLeftOver = besideCall(entry!.deletes, call).some(
      (use) => commandIs(use.call.command, 'transfer') && use.call.at.start > call.at.start,
    );
    // A delete that no entry point leads to is mostly a reset, which keeps a slowly filled key small.
    const isReset =
      (!!witness.uncalled || isUntraced(context.keyMap, witness)) &&
      !fillOf(context.keyMap, entry!).addsMany;
    const severity =
      size.kind === 'known'
        ? size.severity
        : weighedBySize(
            isLeftOver || isReset ? 'info' : size.severity,
            size,
            witness,
            context.keyMap,
          );
    return { severity, at: call.at, key: glob, ...told(witness, say(size.subject), size.related) };
  }
  const isTyped = entry?.types.some(isCollection);
  if (isRename || (!isTyped && (isLockName(glob ?? '') || isSmallValueName(glob ?? '')))) return [];
  const isPlausible =
    size === 'unwritten' &&
    (scopeOf(key.pattern) === 'shared' || entry!.types.some((type) => type !== 'hash'));
  const severity = weighed(isPlausible ? 'info' : 'hint', witness);
  return { severity, at: call.at, key: glob, ...told(witness, say(unknownSize(glob, size))) };
}
