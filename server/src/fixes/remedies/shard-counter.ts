import { senderOf } from '../../keymap/senders';
import { commandIs } from '../../knowledge/commands';
import type { Call } from '../../model/call';
import type { KeyEntry } from '../../model/key-map';
import { holesOf } from '../../model/key-pattern';
import { cite } from '../../model/location';
import { batchOf, clientOfBatch, isReplyUnused } from '../editing/batches';
import { requireMethods } from '../editing/client-type';
import type { Draft } from '../editing/draft';
import { repeatable, requireRunsFirst } from '../editing/repeatable';
import {
  callHelper,
  clientSite,
  keepTypeArgument,
  keyArgument,
  methodSite,
  type Site,
  theCall,
} from '../editing/site';
import { statementOf } from '../editing/source';
import { callsWhere, type Fix, isWorthSpreading, refuse } from '../fix';
import { upkeepAfter } from '../keys/upkeep';
import { isCount, isStringWrite } from '../keys/facts';
import { type Layout, migrate } from '../keys/layout';
import { requireSpreadable } from '../keys/uses';

const SHARDS = 16;
const METHODS: Record<string, string> = { GET: 'read', DEL: 'delete', UNLINK: 'delete' };

const mayBeOnCluster = ({ uses }: KeyEntry): boolean =>
  uses.some(({ call }) => call.client.cluster !== 'no');

const LAYOUT: Layout = {
  helper: 'sharded-counter',
  className: 'ShardedCounter',
  noun: 'counter',
  verb: 'shard',
  shards: SHARDS,
  tools: ['merge'],
  isNamed: mayBeOnCluster,
  since: 'isMarked',
  cost: (entry) =>
    mayBeOnCluster(entry)
      ? `On a cluster each read is 2 GETs, and ${SHARDS + 1} once any process has it on.`
      : 'Each read is one MGET.',
  rollout: (object) => `Increments then go to the shards, and the old key stays in the sum.
The way back: deploy with false, then run ${object}.merge(client, key) once.`,

  plan(draft, uses, entry) {
    requireSpreadable(draft.analysis.keyMap, entry, 'shard');
    const senders = uses.map((use) => senderOf(draft.analysis.keyMap, use));
    const carried = new Set(
      senders.filter(isCount).map((sender) => upkeepAfter(methodSite(draft, sender))?.call),
    );
    for (const [index, use] of uses.entries()) {
      if (commandIs(use.command, 'sets-ttl') && carried.has(senders[index]))
        requireSharedEnd(use, entry);
      else requireCounterpart(draft, use);
    }
    return uses.filter((_, index) => !carried.has(senders[index]));
  },

  rewrite(draft, call, counterFor, entry) {
    if (isCount(call)) return pickShard(methodSite(draft, call), counterFor('pick'), entry);
    const site = clientSite(draft, call, {
      optional: true,
      needs: call.command === 'GET' ? ['mget'] : ['get', 'unlink'],
    });
    keyArgument(site);
    keepTypeArgument(site);
    callHelper(site, counterFor(METHODS[call.command]));
  },
};

export const shardCounter: Fix<Call> = {
  id: 'shard-counter',
  grade: 'migration',
  subjects: callsWhere(isCount),
  applies: (facts) => facts.finding.rule === 'hot-counter' && isWorthSpreading(facts),
  title: () =>
    `Split the counter into ${SHARDS} shards, behind a switch (changes the stored layout)`,
  rewrite: (call, draft) => migrate(draft, call, LAYOUT),
  example: {
    helper: { name: 'sharded-counter', imports: ['ShardedCounter'] },
    code: (client, key) => `const counter = new ShardedCounter(${SHARDS}, true);
await ${client}.incr(counter.pick(${key}));
const total = await counter.read(${client}, ${key});`,
  },
};

function requireCounterpart(draft: Draft, use: Call): void {
  if (isStringWrite(use))
    refuse(`The key is SET at ${cite(use.at)}, which would leave its shards in the sum.`);
  if (commandIs(use.command, 'sets-ttl'))
    refuse(`The key gets an expiry at ${cite(use.at)}, and its shards would not expire together.`);
  if (use.command in METHODS) return;
  if (!isCount(use)) refuse(`${theCall(use)} has no counterpart for a sharded counter.`);
  if (!isReplyUnused(draft, use))
    refuse(
      `The result of the ${use.command} at ${cite(use.at)} is used, and a shard does not know the total.`,
    );
  const glob = use.keys[0].pattern.glob;
  const isAlone = batchOf(draft.analysis.keyMap, use).every(({ keys }) =>
    keys.every(({ pattern }) => pattern.glob === glob),
  );
  if (use.client.cluster !== 'no' && (!isAlone || use.batch?.repeated))
    refuse(
      `${theCall(use)} is queued in a ${use.batch!.kind}, and its shard may lie on another node than the rest.`,
    );
}

/**
 * Each shard gets the expiry. That does where all end at one time, or the key is for one period.
 */
function requireSharedEnd(expiry: Call, { pattern }: KeyEntry): void {
  if (!expiry.command.endsWith('AT') && !holesOf(pattern).some(({ kind }) => kind === 'time'))
    refuse(
      `The key gets an expiry at ${cite(expiry.at)}, and its shards would not expire together.`,
    );
}

function pickShard(site: Site, pick: string, entry: KeyEntry): void {
  const { draft, style, node, call } = site;
  let rest = '';
  if (mayBeOnCluster(entry)) {
    if (!call.batch) requireMethods(site, ['set']);
    rest = `, ${call.batch ? clientOfBatch(site) : repeatable(site, site.receiver, 'client')}`;
  }
  const key = keyArgument(site);
  const expiry = upkeepAfter(site);
  if (!expiry) return draft.wrap(key, `${pick}(`, `${rest})`);
  requireRunsFirst(site, key);
  const shard = draft.freeName(node, 'shard');
  draft.insertAbove(
    statementOf(node),
    `const ${shard} = ${pick}(${key.getText()}${rest})${style.semicolon}`,
  );
  for (const argument of [key, expiry.args[0]]) draft.replace(argument, shard);
}
