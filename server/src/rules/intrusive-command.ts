import { commandIs } from '../knowledge/commands';
import { isTestWord } from '../knowledge/names';
import type { Call } from '../model/call';
import { isAtLeast, isBackground } from '../model/witness';
import { isUntraced, told, witnessOf } from './evidence/witness';
import type { Report, Rule } from './rule';

export const intrusiveCommand: Rule = {
  id: 'intrusive-command',
  summary: 'A command slows or changes the whole server.',
  check: ({ calls, keyMap }) =>
    calls.flatMap((call): Report | [] => {
      const harm = call.namesCommand && call.fileRole !== 'test' ? harmOf(call) : undefined;
      if (!harm) return [];
      const witness = witnessOf(keyMap, { call });
      const { runner } = witness;
      const isCalled = runner !== 'unknown' && runner !== 'nobody';
      if (runner === 'test' || (!isCalled && isTestWord(call.within?.name ?? ''))) return [];
      // Nobody empties or configures a server by accident: at start-up, on a timer or under a condition, it is an operator's tool.
      const isMeant =
        (commandIs(call.command, 'flush') || call.command === 'CONFIG') &&
        (runner === 'start-up' ||
          isBackground(runner) ||
          witness.path !== 'always' ||
          isUntraced(keyMap, witness));
      const isLive =
        isAtLeast(runner, 'start-up') && runner !== 'staff' && !witness.uncalled && !isMeant;
      return { severity: isLive ? 'warning' : 'info', at: call.at, ...told(witness, harm) };
    }),
};

function harmOf({ command, words }: Call): string | undefined {
  const has = (...wanted: string[]): boolean => wanted.every((word) => words.includes(word));
  if (command === 'MONITOR')
    return 'MONITOR copies every command on the server to this client, values included, and slows all other clients.';
  if (command === 'MEMORY' && has('USAGE', 'SAMPLES', '0'))
    return 'MEMORY USAGE with SAMPLES 0 visits every element of the key, and can block Redis for a long time on a big one.';
  if (commandIs(command, 'flush') && !has('ASYNC'))
    return `${command} without ASYNC frees every key while all other clients wait, unless the server is set to flush lazily.`;
  if (command === 'CONFIG' && has('SET', 'MAXMEMORY-POLICY'))
    return 'CONFIG SET maxmemory-policy changes which keys the server evicts, for every application that shares it.';
  return undefined;
}
