import { ts } from 'ts-morph';
import { senderOf } from '../../keymap/senders';
import { inSameFunction } from '../../keymap/entries';
import type { Call } from '../../model/call';
import { requireMethods } from '../editing/client-type';
import type { Draft } from '../editing/draft';
import { nearest } from '../editing/modules';
import { methodSite, spotOf } from '../editing/site';
import { find } from '../editing/source';
import { requireUnstubbed } from '../editing/stubs';
import { callsWhere, type Fix, type FixFacts, isPressing, isRecurring, refuse } from '../fix';
import { entriesOf } from '../keys/facts';

export const unlink: Fix<Call> = {
  id: 'unlink',
  grade: 'safe',
  subjects: callsWhere(({ command }) => command === 'DEL'),
  applies: (facts) =>
    facts.finding.rule === 'blocking-delete' && (isPressing(facts) || isWorthAWord(facts)),
  takesAlong: (call, other) =>
    inSameFunction(call, other) || call.keys[0]?.pattern.glob === other.keys[0]?.pattern.glob,
  title: () => 'Use UNLINK, which frees the memory in the background',
  rewrite(owner, draft) {
    // UNLINK suits every key, so a wrapper that others share can change as well.
    const call = senderOf(draft.analysis.keyMap, owner);
    requireUnlink(call, draft);
    if (call.form === 'raw') return renameRawCommand(call, draft);
    const site = methodSite(draft, call);
    if (call.method.toLowerCase() !== 'del')
      refuse(`\`${call.method}\` has no counterpart for UNLINK.`);
    const method = call.method === 'DEL' ? 'UNLINK' : 'unlink';
    requireUnstubbed(site, method);
    requireMethods(site, [method]);
    if (call.client.dialect === 'unknown') draft.caveat = 'if this client has `unlink`';
    draft.replace(site.method, method);
  },
  example: { code: (client, key) => `await ${client}.unlink(${key});` },
};

/** The running application deletes what it has filled, through a client that has UNLINK. */
function isWorthAWord(facts: FixFacts<Call>): boolean {
  const { subject, keyMap } = facts;
  return (
    isRecurring(facts) &&
    subject.client.dialect !== 'unknown' &&
    entriesOf(subject, keyMap).some(({ writers }) => writers.length > 0)
  );
}

/** UNLINK came with Redis 4, and a client from before that has no method for it. */
function requireUnlink(
  { at, client: { dialect, major = 3, minor = 0 } }: Call,
  draft: Draft,
): void {
  const isNodeRedis = dialect === 'node-redis-legacy';
  if (
    (isNodeRedis || dialect === 'ioredis') &&
    major < 3 &&
    !(isNodeRedis && major === 2 && minor >= 6)
  )
    refuse('This version of the client is older than UNLINK.');
  const compose = nearest(draft.analysis, at.file, 'docker-compose.yml');
  if (/\bimage: *['"]?redis:[23]\b/.test(compose?.text ?? ''))
    refuse('docker-compose.yml runs a Redis before 4, which has no UNLINK.');
  if (isNodeRedis && major < 3) draft.caveat = 'needs Redis 4';
}

function renameRawCommand(call: Call, draft: Draft): void {
  const names = spotOf(draft, call)
    .args.flatMap((argument) => find(argument, ts.isStringLiteralLike))
    .filter(({ text }) => /^del$/i.test(text));
  if (names.length !== 1) refuse("The command's name is not written in this call.");
  draft.replace(
    names[0],
    names[0].getText().replace(/del/i, (name) => (name === 'del' ? 'unlink' : 'UNLINK')),
  );
}
