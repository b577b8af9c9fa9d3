import { commandIs } from '../../knowledge/commands';
import type { Call } from '../../model/call';
import { cite } from '../../model/location';
import { repeatable } from '../editing/repeatable';
import {
  clientSite,
  helperFor,
  keyArgument,
  passAsArgument,
  passAsCallback,
} from '../editing/site';
import { constantOf } from '../editing/source';
import { quoted } from '../editing/style';
import { callsWhere, type Fix, isWorthSpreading, refuse } from '../fix';
import { isHelperCall } from '../helpers/new-modules';
import { requireUncached } from '../keys/cached-reads';
import { changesContent } from '../keys/facts';
import { requireStaleIsSafe } from '../keys/stale-reads';
import { possibleChanges, requireSpreadable, soleEntryOf } from '../keys/uses';

/** The reads whose replies survive being stored as JSON. */
const COPYABLE = ['GET', 'HGET', 'HGETALL', 'SMEMBERS', 'LRANGE'];

export const replicateKey: Fix<Call> = {
  id: 'replicate-key',
  grade: 'trade-off',
  subjects: callsWhere(({ command }) => COPYABLE.includes(command)),
  // On one server, copies relieve nothing.
  applies: (facts) => facts.finding.rule === 'hot-read' && isWorthSpreading(facts),
  title: () => 'Read one of 16 copies spread over the cluster (up to 1 s stale)',
  rewrite(call, draft) {
    const { analysis } = draft;
    const site = clientSite(draft, call, { needs: ['get', 'psetex'] });
    requireUncached(site);
    const question = [call.command, ...site.args.slice(1).map(constantOf)];
    if (question.includes(undefined))
      refuse('Its arguments vary, and a copy holds the reply to just one question.');
    const { major = 0, reshapesReplies } = call.client;
    if (
      reshapesReplies ||
      (call.command === 'HGETALL' && site.library === 'node-redis' && major < 6)
    )
      refuse("This client's reply would not come back from JSON in the same shape.");
    const entry = soleEntryOf(analysis.keyMap, call);
    requireStaleIsSafe(site, entry);

    const helper = helperFor(call, 'copies');
    const leading = [
      repeatable(site, site.receiver, 'client'),
      repeatable(site, keyArgument(site), 'key'),
      quoted(question.join(' '), site.style),
    ];
    passAsCallback(site, site.node, {
      callee: draft.use(site.source, helper, 'readCopy'),
      leading,
    });

    draft.oncePer(entry, `replicate-key ${site.library}`, () => {
      const changes = possibleChanges(analysis.keyMap, entry).filter(changesContent);
      const count = changes.find(({ command }) => commandIs(command, 'increment'));
      if (count)
        refuse(
          `The ${count.command} at ${cite(count.at)} may count in \`${entry.pattern.glob}\`, and copies of a counter never stay valid.`,
        );
      requireSpreadable(analysis.keyMap, entry, 'copy');
      for (const write of changes) {
        const writer = clientSite(draft, write, { needs: ['unlink'] });
        if (writer.library !== site.library)
          refuse(`The key is also written through another client library at ${cite(write.at)}.`);
        if (
          isHelperCall(analysis, writer.node.parent) &&
          writer.node.parent.expression.getText() === 'droppingCopies'
        )
          continue;
        const given = [
          repeatable(writer, writer.receiver, 'client'),
          repeatable(writer, keyArgument(writer), 'key'),
        ];
        passAsArgument(
          draft,
          writer.node,
          draft.use(writer.source, helper, 'droppingCopies'),
          given,
        );
      }
    });
  },
  example: {
    helper: { name: 'copies', imports: ['droppingCopies', 'readCopy'] },
    code: (client, key) =>
      `const reply = await readCopy(${client}, ${key}, 'GET', () => ${client}.get(${key}));
await droppingCopies(${client}, ${key}, ${client}.del(${key})); // and so for every write to the key`,
  },
};
