import type { Call, KeyUse, ShardIndex } from '../model/call';
import { append, cached, groupBy } from '../model/collections';
import type { KeyEntry, KeyMap, Use } from '../model/key-map';
import { isTelling } from '../model/key-pattern';
import { entryFor } from './entries';
import { GlobIndex, globsOverlap } from './globs';
import { LiveKeyIndex } from './live-keys';

/** The uses of one key, whose entry is worked out when first asked for: an edit needs only those of one file. */
interface Group {
  glob: string;
  uses: Use[];
  /** The wider patterns that this one was made from. */
  kin: Set<Group>;
  entry?: KeyEntry;
}

export class WorkspaceKeyMap implements KeyMap {
  private readonly groups: Group[] = [];
  private readonly groupOfKey = new Map<KeyUse, Group>();
  private readonly groupOfGlob = new Map<string, Group>();
  private readonly byFile: Map<string, Call[]>;
  private readonly overlaps = new Map<KeyEntry, KeyEntry[]>();
  private sorted?: KeyEntry[];
  private byGlob?: GlobIndex<Group>;
  private liveKeys?: LiveKeyIndex;

  constructor(
    readonly calls: readonly Call[],
    readonly shardIndexes: readonly ShardIndex[],
    private readonly configuredPrefix: (file: string) => string | undefined,
  ) {
    this.byFile = groupBy(calls, ({ at }) => at.file);
    const byGlob = new Map<string, Use[]>();
    for (const call of calls) {
      if (call.role !== 'owner') continue;
      // A pasted snippet is a world of its own, so that having it open changes nothing else.
      const world = call.fileRole === 'loose' ? `\n${call.at.file}` : '';
      for (const key of call.keys)
        if (key.access !== 'walk' && isTelling(key.pattern.glob)) append(byGlob, key.pattern.glob + world, { call, key });
    }
    for (const uses of byGlob.values()) for (const part of splitByPrefix(uses)) this.addGroup(part);
    for (const [key, group] of this.groupOfKey) {
      const { family } = key.pattern;
      const wider = family === undefined ? undefined : byGlob.get(family)?.[0];
      if (wider) group.kin.add(this.groupOfKey.get(wider.key)!);
    }
  }

  get entries(): readonly KeyEntry[] {
    return (this.sorted ??= this.groups.toSorted((a, b) => (a.glob < b.glob ? -1 : a.glob > b.glob ? 1 : 0)).map(entryOfGroup));
  }

  callsIn(file: string): readonly Call[] {
    return this.byFile.get(file) ?? [];
  }

  entryOf(call: Call, key: KeyUse): KeyEntry | undefined {
    const group = this.groupOfKey.get(key) ?? (call.role === 'owner' ? undefined : this.groupOfGlob.get(key.pattern.glob));
    return group && entryOfGroup(group);
  }

  overlapping(entry: KeyEntry): KeyEntry[] {
    return cached(this.overlaps, entry, () => {
      const worldOf = ({ call }: Use): string => (call.fileRole === 'loose' ? call.at.file : '');
      const groups = (this.byGlob ??= new GlobIndex(this.groups))
        .overlapping(entry.pattern.glob)
        .filter(({ uses }) => worldOf(uses[0]) === worldOf(entry.uses[0]));
      return groups
        .map(entryOfGroup)
        .filter((other) => other !== entry && globsOverlap(other.prefix?.glob ?? '*', entry.prefix?.glob ?? '*'));
    });
  }

  matching(liveKey: string): KeyEntry[] {
    return (this.liveKeys ??= new LiveKeyIndex(this.entries, this.configuredPrefix)).matching(liveKey);
  }

  private addGroup(uses: Use[]): void {
    const group: Group = { glob: uses[0].key.pattern.glob, uses, kin: new Set() };
    this.groups.push(group);
    if (!this.groupOfGlob.has(group.glob)) this.groupOfGlob.set(group.glob, group);
    for (const { key } of uses) this.groupOfKey.set(key, group);
  }
}

/** Clients with different prefixes name different keys. One known only by its type is taken for the first. */
function splitByPrefix(uses: Use[]): Use[][] {
  const first = uses.find(({ call }) => call.client.builtAt)?.call.client.prefix?.glob;
  if (first === undefined && !uses.some(({ call }) => call.client.prefix)) return [uses];
  return [...groupBy(uses, ({ call: { client } }) => (client.builtAt ? client.prefix?.glob : first)).values()];
}

function entryOfGroup(group: Group): KeyEntry {
  if (group.entry) return group.entry;
  const { uses } = group;
  const { pattern } = (uses.find(({ call, key }) => call.fileRole !== 'test' && key.access === 'write') ?? uses[0]).key;
  const prefix = uses.find(({ call }) => call.client.prefix)?.call.client.prefix;
  // What is done to `list:*` for any name is done to `list:local` too, unless callers show which names are meant.
  const isNarrowed = ({ call, key }: Use): boolean =>
    call.keys.some((other) => other.fromCaller && other.position === key.position);
  const own = new Set(uses.map(({ call }) => call));
  const isWritten = uses.some(({ key }) => key.access === 'write');
  const types = new Set(uses.flatMap(({ key }) => key.type ?? []));
  const isOfItsType = ({ key }: Use): boolean => !key.type || types.size === 0 || types.has(key.type);
  const isInherited = (use: Use): boolean =>
    !own.has(use.call) && isOfItsType(use) && !(isWritten && use.key.access === 'write' && isNarrowed(use));
  const inherited = [...group.kin].flatMap((wider) => wider.uses).filter(isInherited);
  return (group.entry = entryFor(pattern, prefix, uses, [...uses, ...inherited]));
}
