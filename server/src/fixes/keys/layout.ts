// A migration to a new layout: an object that holds it, a switch, and every use in one edit.
import type { ts } from 'ts-morph';
import { senderOf } from '../../keymap/senders';
import type { Call } from '../../model/call';
import { groupBy } from '../../model/collections';
import { isHelperFile } from '../../model/helpers';
import type { KeyEntry } from '../../model/key-map';
import { UNFINISHED_MARK } from '../../model/unfinished';
import { libraryOf } from '../clients';
import type { Draft } from '../editing/draft';
import { extensionFor, formatOf } from '../editing/modules';
import { helperFor, theCall } from '../editing/site';
import { isSaved } from '../editing/source';
import { camelCase, comment, constantCase, wordsOf } from '../editing/style';
import { atSenders } from '../editing/wrappers';
import { refuse } from '../fix';
import type { OwnModule } from '../helpers/new-modules';
import { buildRootOf } from '../helpers/placement';
import { everyUse, soleEntryOf } from './uses';

export interface Layout {
  helper: string;
  className: string;
  /** Ends the object's name: `counter`. */
  noun: string;
  /** Starts the switch's name: `shard`. */
  verb: string;
  shards?: number;
  /** The methods that the rollout needs, besides those that the code calls. */
  tools: string[];
  /** The load that it adds with its switch off. */
  cost(entry: KeyEntry): string;
  /** Whether the class is also given a name for the key. */
  isNamed?(entry: KeyEntry): boolean;
  /** Text that a helper of an earlier release lacks, if that one would not do. */
  since?: string;
  /** What follows once the switch is on, and the way back. */
  rollout(object: string): string;
  /** Refuses what it cannot convert, and gives the uses that change. */
  plan(draft: Draft, uses: Call[], entry: KeyEntry): Call[];
  /** `use` gives the text that names one of the object's methods in the call's file. */
  rewrite(draft: Draft, sender: Call, use: (method: string) => string, entry: KeyEntry): void;
  /** Runs once, with one of the calls that change. */
  finish?(draft: Draft, sender: Call): void;
}

export function migrate(draft: Draft, call: Call, layout: Layout): void {
  const { keyMap } = draft.analysis;
  const entry = soleEntryOf(keyMap, call);
  draft.oncePer(entry, layout.helper, () =>
    everyUse(draft, entry, (all) => {
      const uses = layout.plan(draft, all, entry);
      for (const use of uses) soleEntryOf(keyMap, use);
      // The new modules follow the first sender's file.
      const senders = [call, ...uses].map((use) => senderOf(keyMap, use));
      const helped = senders.findIndex(({ at }) => isHelperFile(draft.analysis, at.file));
      if (helped >= 0)
        refuse(
          `${theCall([call, ...uses][helped])} already goes through a helper of an earlier fix.`,
        );
      const reshaped = senders.find(
        ({ client }) => client.reshapesReplies && client.dialect !== 'ioredis',
      );
      if (reshaped) refuse(`${theCall(reshaped)} is on a client whose options change its replies.`);
      const groups = groupBy(senders, (sender) => moduleKindOf(draft, sender));
      const layouts = new Map(
        [...groups].map(([kind, group]) => [kind, declareLayout(draft, entry, group, layout)]),
      );
      atSenders(draft, uses, {
        suffix: layout.verb === 'shard' ? 'Sharded' : 'Compressed',
        rewrite: (sender) =>
          layout.rewrite(
            draft,
            sender,
            (method) =>
              layouts.get(moduleKindOf(draft, sender))!(draft.source(sender.at.file), method),
            entry,
          ),
      });
      layout.finish?.(draft, senders[0]);
    }),
  );
}

/**
 * Calls that cannot import one module get a switch each. That does no harm: a rollout has processes
 * with the switch on and off in any case.
 */
function moduleKindOf(draft: Draft, sender: Call): string {
  const { analysis } = draft;
  const { file } = sender.at;
  const source = draft.source(file);
  const home = isSaved(file) ? buildRootOf(analysis, file) : file;
  return [home, libraryOf(sender), formatOf(analysis, source), extensionFor(source)].join();
}

/** Declares the layout once, and gives the means to name its methods in each file. */
function declareLayout(
  draft: Draft,
  entry: KeyEntry,
  senders: Call[],
  layout: Layout,
): (source: ts.SourceFile, method: string) => string {
  const [home] = senders;
  const first = draft.source(home.at.file);
  const helper = { ...helperFor(home, layout.helper), since: layout.since };
  const words = wordsOf(entry.pattern.glob);
  const inOneFile = senders.every(({ at }) => at.file === first.fileName);
  const nameOf = (wanted: string): string => (inOneFile ? draft.freeName(first, wanted) : wanted);
  const object = nameOf(camelCase([...words, layout.noun]));
  const toggle = nameOf(constantCase([layout.verb, ...words]));
  const className = inOneFile
    ? draft.use(first, helper, layout.className, layout.tools)
    : layout.className;

  const notes = `With this off, \`${entry.pattern.glob}\` is written as before, and both layouts are read.
${layout.cost(entry)}
${layout.rollout(object)}
${UNFINISHED_MARK} deploy this to every service that uses the key, then set it to true.`;
  const args = [layout.shards, toggle, layout.isNamed?.(entry) && `'${words.join('-')}'`];
  const code = `${comment(notes)}
const ${toggle} = false;
${layout.shards ? '// The number of shards is fixed once data is stored.\n' : ''}export const ${object} = new ${className}(${args.filter(Boolean).join(', ')});
`;
  if (inOneFile) {
    draft.declare(first, code.replace('export const', 'const'));
    return (_, method) => (
      draft.use(first, helper, layout.className, [method]),
      `${object}.${method}`
    );
  }
  const imports = [className, ...layout.tools.map((tool) => `${className}.${tool}`)];
  const module: OwnModule = {
    stem: [...words, layout.noun].join('-'),
    base: { helper, imports },
    code,
    home: first,
  };
  return (source, method) => {
    if (!imports.includes(`${className}.${method}`)) imports.push(`${className}.${method}`);
    return `${draft.use(source, module, object)}.${method}`;
  };
}
