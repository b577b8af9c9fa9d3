// Follows one call on a client out through the functions that wrap it, to the places that supply its key.
import type { Call, Client, KeyUse } from '../../model/call';
import { groupBy, perObject, uniqueBy } from '../../model/collections';
import { holesOf, isTelling, scopeOf, type KeyPattern } from '../../model/key-pattern';
import { frameFor, targetsOf } from '../evaluate/calling';
import type { Evaluator } from '../evaluate/evaluator';
import type { Closure, Flaw, Frame } from '../evaluate/values';
import { calleeOf, callersOf, type Caller } from '../search/callers';
import { locate } from '../../model/location';
import { holderOf, hostOf } from '../summary/names';
import { replyUse } from '../summary/replies';
import type { CallSite } from '../summary/types';
import { clientFacts } from './client-facts';
import { describe, type Description } from './describe';
import { guardsOf } from './guards';
import { clientCallAt, sentBy, type ClientCall } from './sent';

export interface Traced {
  calls: { call: Call; site: CallSite }[];
  flaws: { flaw: Flaw; keys: string[] }[];
}

/** The call on the client first, then a caller of each function in turn. */
type Chain = readonly CallSite[];

const MAX_WRAPPERS = 6;
const MAX_REFINING_CALLERS = 3;
const MAX_CHAINS = 5000;
const EXTENTS = ['whole', 'open', 'tail', 'bounded'] as const;

export class Trace {
  private readonly traced: Traced = { calls: [], flaws: [] };
  private readonly client: Client;
  private chains = 0;
  /** The calls whose command is chosen by their callers. */
  private readonly computed = new Set<CallSite>();

  constructor(
    private readonly ev: Evaluator,
    private readonly direct: ClientCall,
    private readonly listsCallers: boolean,
  ) {
    this.client = clientFacts(ev, direct.clients, direct.site.module.file);
  }

  run(): Traced {
    for (const { pickedBy } of this.direct.clients) if (pickedBy?.flaw) this.traced.flaws.push({ flaw: pickedBy.flaw, keys: [] });
    this.seekOwner([this.direct.site]);
    return this.traced;
  }

  /** Climbs while the key is only passed on. Returns what the owners above make of the command. */
  private seekOwner(chain: Chain): Description[] {
    const { descriptions, readOpen } = this.describeFrom(chain);
    const isComputed = descriptions.length === 0 && readOpen;
    if (isComputed) this.computed.add(chain.at(-1)!);
    const passes = isComputed || descriptions.some((description) => description.passes);
    const needsCallers = passes || descriptions.some(({ isVague, hangsOnCallers }) => isVague || hangsOnCallers);
    const callers = needsCallers || (readOpen && this.listsCallers) ? this.callersAbove(chain) : [];
    if (passes && callers.length > 0 && (isComputed || this.callersSupplyKey(chain, descriptions, callers))) {
      const supplied = callers.flatMap((caller) => {
        const owned = this.seekOwner([...chain, caller.site]);
        return caller.isTest ? [] : owned;
      });
      const own =
        isComputed && chain.length === 1
          ? uniqueBy(supplied, ({ command }) => command).map((first) => ({ ...first, keys: [] }))
          : descriptions;
      for (const description of own) this.record(chain, 'relay', { ...description, keys: withKeysOf(description, supplied) });
      return supplied;
    }
    const refined = this.refine(chain, callers, 1);
    const owned = needsCallers ? descriptions.map((description) => refinedBy(description, refined)) : descriptions;
    for (const description of owned) this.record(chain, 'owner', description);
    return owned;
  }

  /** Behind a prefix, a parameter is a key only if some caller passes text for it. */
  private callersSupplyKey(chain: Chain, descriptions: Description[], callers: Caller[]): boolean {
    if (descriptions.some(({ passes }) => passes === 'whole')) return true;
    const globs = new Set(descriptions.flatMap(({ keys }) => keys.map(({ pattern }) => pattern.glob)));
    const isNew = (description: Description): boolean =>
      !!description.passes || description.keys.some(({ pattern }) => !globs.has(pattern.glob));
    return callers.some(({ site, isTest }) => !isTest && this.describeFrom([...chain, site]).descriptions.some(isNew));
  }

  /** What the callers of a key's owner make of the command. The nearest are listed as its users. */
  private refine(chain: Chain, callers: Caller[], level: number): Description[] {
    return callers.flatMap(({ site, isTest }) => {
      const longer = [...chain, site];
      const { descriptions } = this.describeFrom(longer);
      if (level === 1 && this.listsCallers) for (const description of descriptions) this.record(longer, 'caller', description);
      if (isTest) return [];
      const above = level < MAX_REFINING_CALLERS && descriptions.some(({ isVague }) => isVague) ? this.callersAbove(longer) : [];
      const further = this.refine(longer, above, level + 1);
      return further.length > 0 ? further : descriptions;
    });
  }

  private callersAbove(chain: Chain): Caller[] {
    const host = hostOf(chain.at(-1)!.fn);
    if (host?.name === undefined || host.memberOf?.init === host || chain.length > MAX_WRAPPERS || this.chains > MAX_CHAINS)
      return [];
    return callersOf(this.ev, host).filter(({ site, isBinding }) => !isBinding && !chain.includes(site));
  }

  /** Runs the chain from its outermost call, whose own parameters stay open. */
  private describeFrom(chain: Chain): { descriptions: Description[]; readOpen: boolean } {
    const { ev } = this;
    this.chains++;
    const question = `run ${chain.map(({ module, start, end }) => `${module.file}:${start}:${end}`).join()}`;
    return ev.ask(chain.at(-1)!, question, 'look-up', { descriptions: [], readOpen: false }, () => {
      for (const { module } of chain) ev.program.touch(module.file);
      const direct = clientCallAt(ev, chain[0]) ?? this.direct;
      const host = hostOf(chain.at(-1)!.fn);
      let frames: (Frame | undefined)[] = [host?.name === undefined ? undefined : { fn: host, isOpen: true }];
      for (let link = chain.length - 1; link > 0; link--) {
        frames = frames.flatMap((frame) => this.enter(chain[link], chain[link - 1], frame)).slice(0, 8);
      }
      const descriptions = frames.flatMap((frame) => sentBy(ev, direct, frame).flatMap((sent) => describe(ev, sent)));
      return { descriptions, readOpen: ev.scratch.readOpen };
    });
  }

  /** The runs that `site` starts of the function that holds `inner`, unless their arguments rule `inner` out. */
  private enter(site: CallSite, inner: CallSite, frame: Frame | undefined): Frame[] {
    const { ev } = this;
    const fn = hostOf(inner.fn);
    const closuresIn = ({ callee }: ReturnType<typeof targetsOf>): Closure[] =>
      callee.filter((atom): atom is Closure => atom.kind === 'closure' && atom.node === fn);
    const anyRun = calleeOf(ev, site);
    // A call on `this`, or of a sibling closure, stays with the instance that this run is about.
    const isSibling = holderOf(site.callee).startsWith('this') || site.callee.kind === 'reference';
    const own = frame?.args && isSibling ? closuresIn(targetsOf(ev, site, frame)) : [];
    const args = anyRun.args.map((argument) => ('expr' in argument ? { expr: argument.expr, frame } : argument));
    return (own.length > 0 ? own : closuresIn(anyRun))
      .map((closure) => frameFor(closure, args))
      .filter((run) => !ev.isRuledOut(inner.guard, run));
  }

  private record(chain: Chain, role: Call['role'], description: Description): void {
    const { command, form, keys, words, members, extent, count, items, inScript, flaws } = description;
    for (const flaw of flaws) this.traced.flaws.push({ flaw, keys: keys.map(({ pattern }) => pattern.glob) });
    if (inScript && role !== 'owner') return;
    const [direct] = chain;
    const site = chain.at(-1)!;
    const host = hostOf(site.fn);
    const { batch } = this.direct.clients[0];
    const call: Call = {
      at: locate(inScript ?? site),
      fileRole: this.ev.program.workspace.roleOf(site.module.file),
      method: inScript ? 'call' : site.name,
      command,
      form: site === direct || inScript ? form : 'wrapper',
      role,
      namesCommand: !!inScript || (!this.computed.has(site) && chain.slice(0, -1).every((link) => this.computed.has(link))),
      via: inScript ? locate(site) : site === direct ? undefined : locate(direct),
      client: this.client,
      batch: batch && {
        kind: batch.kind,
        at: locate(batch.at ?? direct),
        repeated: !!batch.at && direct.loop !== (batch.at as CallSite).loop,
      },
      keys,
      words,
      members,
      extent,
      count,
      items,
      reply: inScript ? 'used' : replyUse(site),
      within: host && { name: host.name ?? '', start: host.start },
      guards: [...new Set(chain.flatMap((link) => guardsOf(link)))],
      inLoop: chain.some(({ loop }) => loop),
      runsToEnd: /Stream|Iterator/.test(direct.name),
    };
    this.traced.calls.push({ call, site });
  }
}

export function distinctKeys(keys: KeyUse[]): KeyUse[] {
  return keys.length < 2
    ? keys
    : uniqueBy(keys, ({ pattern, position, fromCaller }) => `${position} ${!!fromCaller} ${signatureOf(pattern)}`);
}

const signatureOf = perObject((pattern: KeyPattern): string => {
  const holes = holesOf(pattern).map(({ kind, shard }) => (shard ? JSON.stringify({ ...shard, at: undefined }) : kind));
  return `${pattern.glob} ${holes.join()}`;
});

function withKeysOf(own: Description, others: Description[]): KeyUse[] {
  const keys = others.filter((other) => isSameCommand(own, other)).flatMap((other) => other.keys);
  return distinctKeys([
    ...own.keys,
    ...keys.filter(({ pattern }) => isTelling(pattern.glob)).map((key) => ({ ...key, fromCaller: true })),
  ]);
}

function isSameCommand(a: Description, b: Description): boolean {
  return a.command === b.command && a.inScript?.start === b.inScript?.start;
}

/** An owner's command, with what its callers add: the constants that they pass, and whether they ask for a whole range. */
function refinedBy(own: Description, all: Description[]): Description {
  const refined = all.filter((other) => isSameCommand(own, other));
  if (refined.length === 0) return own;
  const supplied = groupBy(distinctKeys(refined.flatMap(({ keys }) => keys)), ({ position }) => position);
  const keys = [...groupBy(own.keys, ({ position }) => position)].flatMap(([position, written]) => {
    const variants = own.isVague ? (supplied.get(position) ?? []) : [];
    const { glob } = written[0].pattern;
    // Callers that leave the glob as it is may still tell what a hole is: a shard, or a day.
    if (variants.length > 0 && variants.every(({ pattern }) => pattern.glob === glob))
      return variants.map((key) => ({ ...key, many: written[0].many }));
    const family = isTelling(glob) && holesOf(written[0].pattern).length > 0 ? glob : undefined;
    const added = variants.filter(
      ({ pattern }) => isTelling(pattern.glob) && !written.some((key) => key.pattern.glob === pattern.glob),
    );
    const isOneOfMany = !!family && variants.some(({ pattern }) => pattern.glob === glob && scopeOf(pattern) === 'per-entity');
    return [...written, ...added.map((key) => ({ ...key, fromCaller: true, pattern: { ...key.pattern, family, isOneOfMany } }))];
  });
  const members = refined.flatMap((other) => other.members ?? []);
  const runtime = members.filter(({ kind }) => kind === 'runtime');
  return {
    ...own,
    keys,
    members:
      runtime.length > 0
        ? { ...runtime[0], ...(own.members?.kind === 'runtime' && own.members), bulk: runtime.some(({ bulk }) => bulk) }
        : (members.find(({ kind }) => kind === 'unknown') ?? members[0]),
    extent: EXTENTS.find((extent) => refined.some((other) => other.extent === extent)),
    words: [...new Set([own, ...refined].flatMap(({ words }) => words))],
    items:
      refined.find(({ items }) => items && /whole-read|keys|query/.test(items.source))?.items ??
      (refined.some(({ items }) => items && items.source !== 'batch') ? own.items : undefined),
  };
}
