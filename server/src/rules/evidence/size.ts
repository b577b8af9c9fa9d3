// How big a collection can be, by measurement and by what the code does to it.
import { besideCall } from '../../keymap/entries';
import { globMatches } from '../../keymap/globs';
import { isCrowdName } from '../../knowledge/names';
import type { Related, Severity } from '../../model/finding';
import type { KeyEntry, KeyMap, Use } from '../../model/key-map';
import { scopeOf } from '../../model/key-pattern';
import { cite } from '../../model/location';
import { sizeRatio, type KeyMeasurement } from '../../model/measurement';
import type { Witness } from '../../model/witness';
import { formatBytes, formatCount } from '../../report/figures';
import type { RuleContext } from '../rule';
import { isDrained, isNumberedEntity, isWindow, shrinkingOf } from './bounds';
import { isMainDatabase } from './database';
import { addsPlainlyMany, fillOf, isSharedByUsers } from './fill';
import { isDeclared, relatedTo, type OwnedKey } from './keys';
import { sourceOf } from './measured';
import { isUntraced, weighed } from './witness';
import { code, gains, isCollection, takesRepeats } from './wording';

export interface Size {
  /**
   * - `known`: measured or declared big, so nothing in the code can soften it.
   * - `big`: users or events fill it, and nothing keeps it small.
   * - `limited`: they fill it, but it is one entity's, a backlog or a window.
   * - `small`: staff fill it, or it is built anew each time.
   */
  kind: 'known' | 'big' | 'limited' | 'small';
  severity: Severity;
  /** The key, and what is known of it: "`plays`, which gains a field per `id` (a.ts:4)". */
  subject: string;
  related: Related[];
  holdsHistory?: boolean;
  /** Its members are people or events. */
  holdsCrowd?: boolean;
  /** The adding call shows that they are many, whoever runs it, and none is taken out. */
  isPlainlyMany?: boolean;
  isSharedByUsers?: boolean;
}

/** The largest measured key of an entry, with its size as a multiple of the threshold. */
export function largest(
  context: RuleContext,
  entry: KeyEntry,
  isWanted: (type?: string) => boolean,
): { key: KeyMeasurement; ratio: number } | undefined {
  const sized = context
    .measured(entry)
    .filter(({ type, bytes, length }) => isWanted(type) && (bytes ?? length) !== undefined);
  const ratios = sized.map((key) => ({ key, ratio: sizeRatio(key, context.config.thresholds) }));
  return ratios.length > 0 ? ratios.reduce((a, b) => (b.ratio > a.ratio ? b : a)) : undefined;
}

/** For a key that measures `ratio` times a threshold. */
export function severityOfSize(ratio: number): Severity {
  return ratio >= 10 ? 'error' : 'warning';
}

export function measuredBig(context: RuleContext, entry: KeyEntry): Size | undefined {
  const found = largest(context, entry, isCollection);
  if (!found || found.ratio <= 1) return undefined;
  const { key, length, bytes } = found.key;
  const figures = [
    length !== undefined && `${formatCount(length)} elements`,
    bytes !== undefined && formatBytes(bytes),
  ].filter(Boolean);
  return {
    kind: 'known',
    severity: severityOfSize(found.ratio),
    subject: `${code(key)}, which measures ${figures.join(', ')} ${sourceOf(found.key)}`,
    related: relatedTo(fillOf(context.keyMap, entry).adders, 'This call fills it.'),
  };
}

/** `harmless` where the code shows that the key stays small; `unwritten` where nothing here writes it. */
export function sizeOf(
  context: RuleContext,
  { key, entry }: OwnedKey,
): Size | 'harmless' | 'unwritten' | 'unknown' {
  if (!entry) return 'unknown';
  const { config, keyMap } = context;
  const measured = measuredBig(context, entry);
  if (measured) return measured;
  const name = code(entry.pattern.glob);
  if (isDeclared(config, 'big', entry))
    return {
      kind: 'known',
      severity: 'warning',
      subject: `${name}, which keyheat.json declares big`,
      related: [],
    };
  if (isDeclared(config, 'bounded', entry)) return 'harmless';
  if (entry.types.length > 0 && !entry.types.some(isCollection)) return 'harmless';

  const { adders, isByCrowd, isReplaced, addsMany, holdsHistory, cap } = fillOf(
    keyMap,
    entry,
    key.type,
  );
  if (cap && (cap.call.size ?? 0) <= config.thresholds.elements) return 'harmless';
  const [first] = adders;
  if (!first) return sizeWithoutAdders(context, entry);
  if (isReplaced && !addsMany) return 'harmless';
  const growth = cap
    ? `may hold ${formatCount(cap.call.size!)} items (${cite(cap.call.at)})`
    : `${gains(first)} (${cite(first.call.at)})`;
  const kind =
    !isByCrowd || isReplaced
      ? 'small'
      : cap || isUnlimited(context, entry, first)
        ? 'big'
        : 'limited';
  return {
    kind,
    severity: kind === 'big' ? 'warning' : 'info',
    subject: `${name}, which ${growth}`,
    related: relatedTo(adders, 'This call fills it.'),
    holdsCrowd: takesRepeats(first.key.type) || isCrowdName(first.call.members!.name ?? ''),
    holdsHistory,
    isPlainlyMany: entry.removals.length === 0 && addsPlainlyMany(first),
    isSharedByUsers: entry.removals.length === 0 && isSharedByUsers(entry, first),
  };
}

/** How grave a whole read or a delete is, where the code alone shows the size. */
export function weighedBySize(
  severity: Severity,
  size: Size,
  witness: Witness,
  keyMap: KeyMap,
): Severity {
  if (witness.uncalled && size.isSharedByUsers) return severity;
  const isUnsure = severity === 'warning' && !size.isPlainlyMany && isUntraced(keyMap, witness);
  return weighed(isUnsure ? 'info' : severity, witness);
}

function isUnlimited({ keyMap }: RuleContext, entry: KeyEntry, { call, key }: Use): boolean {
  if (isNumberedEntity(entry, keyMap) || isDrained(entry) || isWindow(entry, keyMap)) return false;
  // What is loaded in one go and left to expire is a cache of something else. So is one of a family.
  const isLoaded = call.members!.bulk && besideCall(entry.expiries, call).length > 0;
  if (isLoaded || (entry.pattern.family && entry.expiries.length > 0)) return false;
  // Where every record is in Redis, so are the short lists. Only a member's name tells them apart.
  if (scopeOf(entry.pattern) !== 'per-entity')
    return !isMainDatabase(keyMap) || !!call.members!.name;
  const isPerEvent = takesRepeats(key.type) || isCrowdName(call.members!.name ?? '');
  return (
    isPerEvent &&
    !isMainDatabase(keyMap) &&
    ['never', 'cleared'].includes(shrinkingOf(entry, keyMap))
  );
}

function sizeWithoutAdders(
  context: RuleContext,
  entry: KeyEntry,
): 'harmless' | 'unwritten' | 'unknown' {
  if (entry.members === 'fixed' || largest(context, entry, () => true)) return 'harmless';
  if (entry.writers.length > 0) return 'unknown';
  const wider = context.keyMap
    .overlapping(entry)
    .filter(
      ({ pattern, writers }) => writers.length > 0 && globMatches(pattern.glob, entry.pattern.glob),
    );
  const mayBeString =
    entry.types.length === 0 &&
    wider.length > 0 &&
    !wider.some(({ types }) => types.some(isCollection));
  return mayBeString ? 'unknown' : 'unwritten';
}
