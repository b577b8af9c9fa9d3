// How big a collection can be, by measurement and by what the code does to it.
import { inSameFunction } from '../../keymap/entries';
import type { Related, Severity } from '../../model/finding';
import type { KeyEntry, Use } from '../../model/key-map';
import { scopeOf } from '../../model/key-pattern';
import { cite } from '../../model/location';
import { sizeRatio, type KeyMeasurement } from '../../model/measurement';
import { formatBytes, formatCount } from '../../report/figures';
import type { RuleContext } from '../rule';
import { isDeclared, isLockName, relatedTo, type OwnedKey } from './keys';
import { code, gains, isCollection } from './wording';

export interface Evidence {
  severity: Severity;
  /** The start of a sentence, which leads with the key. */
  text: string;
  related: Related[];
}

/** Things that operators define, of which there are dozens and not millions. */
const CONFIGURATION = /(?:^|[^a-zA-Z])(?:plugins?|categor(?:y|ies|ization)|settings|config|rules|roles|relays|schema|migrations?|cron|locales|themes|(?:white|allow)list|navigation)(?![a-z])[^*]*$/;

/** The largest measured key of an entry, with its size as a multiple of the threshold. */
export function largest(context: RuleContext, entry: KeyEntry, isWanted: (type?: string) => boolean): { key: KeyMeasurement; ratio: number } | undefined {
  const sized = context.measured(entry).filter(({ type, bytes, length }) => isWanted(type) && (bytes ?? length) !== undefined);
  const ratios = sized.map((key) => ({ key, ratio: sizeRatio(key, context.config.thresholds) }));
  return ratios.length > 0 ? ratios.reduce((a, b) => (b.ratio > a.ratio ? b : a)) : undefined;
}

export function measuredBig(context: RuleContext, entry: KeyEntry): Evidence | undefined {
  const found = largest(context, entry, isCollection);
  if (!found || found.ratio <= 1) return undefined;
  const { key, length, bytes } = found.key;
  const figures = [length !== undefined && `${formatCount(length)} elements`, bytes !== undefined && formatBytes(bytes)].filter(Boolean).join(', ');
  return { severity: found.ratio >= 10 ? 'error' : 'warning', text: `${code(key)} measures ${figures}`, related: [] };
}

/** `harmless` where the code shows that the key stays small; `unwritten` where nothing here writes it. */
export function sizeEvidence(context: RuleContext, { call, key, entry }: OwnedKey): Evidence | 'harmless' | 'unwritten' | 'unknown' {
  if (!entry) return 'unknown';
  const measured = measuredBig(context, entry);
  if (measured) return measured;
  const name = code(entry.pattern.glob);
  if (isDeclared(context.config, 'big', entry)) return { severity: 'warning', text: `${name} is declared big in keyheat.json`, related: [] };
  if (isDeclared(context.config, 'bounded', entry)) return 'harmless';
  if (entry.types.length > 0 && !entry.types.some(isCollection)) return 'harmless';
  if (entry.caps.length > 0) return 'harmless';

  const adders = addersOf(entry).filter((adder) => !key.type || adder.key.type === key.type);
  if (adders.length === 0) {
    if (entry.members === 'fixed' || largest(context, entry, () => true)) return 'harmless';
    return entry.writers.length === 0 ? 'unwritten' : 'unknown';
  }
  const first = adders.find(({ call: adder }) => adder.members!.bulk) ?? adders[0];
  const growth = `${name} ${first.call.members!.bulk ? 'is filled in bulk' : gains(first.key.type, first.call.members!.name)} at ${cite(first.call.at)}`;
  const related = relatedTo([first, ...adders.filter((adder) => adder !== first)], 'Members are added here.');
  const plausible: Evidence = { severity: 'info', text: `${growth} and has no size cap`, related };
  if (isCurated(entry, adders)) return plausible;
  if (scopeOf(entry.pattern) === 'shared') return { severity: 'warning', text: `${growth} and is never capped`, related };
  const polled = call.reach?.polled;
  if (polled) return { severity: 'warning', text: `${growth}, has no size cap and is polled`, related: [...related, { at: polled, message: 'It is polled here.' }] };
  if (first.call.members!.bulk && entry.removals.length === 0) return { ...plausible, severity: 'warning' };
  return scopeOf(entry.pattern) === 'per-entity' && !mayShrink(context, entry) ? { severity: 'warning', text: `${growth} and only ever grows`, related } : plausible;
}

export function addersOf(entry: KeyEntry): Use[] {
  return entry.writers.filter(({ call }) => call.members?.kind === 'runtime');
}

/** Administrators and scripts add members by hand or by the handful, and a key that is cleared before each fill is only as big as one fill. */
export function isCurated(entry: KeyEntry, adders: Use[]): boolean {
  if (CONFIGURATION.test(entry.pattern.glob) || isLockName(entry.pattern.glob)) return true;
  return adders.every(
    ({ call }) =>
      call.fileRole === 'script' ||
      /admin/.test(call.reach?.traffic === 'seldom' ? call.reach.handler!.file : '') ||
      /admin|install|setup/i.test(`${call.at.file.split('/').slice(-2).join('/')} ${call.within?.name}`) ||
      (!call.members?.bulk && entry.deletes.some((use) => inSameFunction(use.call, call) && use.call.at.start < call.at.start)),
  );
}

/** Whether anything may take members out or end the key, under this pattern or one that could name the same key. */
export function mayShrink({ keyMap }: RuleContext, entry: KeyEntry): boolean {
  const shrinks = (other: KeyEntry): boolean => other.caps.length + other.removals.length + other.expiries.length > 0 || other.deletes.some((use) => endsKey(other, use));
  if (shrinks(entry) || entry.uses.some((use) => isOpaqueScript(entry, use))) return true;
  const isAlike = (other: KeyEntry): boolean => other.types.every((type) => entry.types.includes(type)) && other.writers.length === 0;
  return keyMap.overlapping(entry).some((other) => isAlike(other) && shrinks(other));
}

/** A delete bounds a key where it ends an entity's life or a round of work, but not in a method that clears everything. */
function endsKey(entry: KeyEntry, { call }: Use): boolean {
  if (call.command.startsWith('RENAME')) return true;
  if (/^(?:clear|flush|reset|purge|wipe|drop|delete|remove)_?(?:All|Everything)/i.test(call.within?.name ?? '')) return false;
  return scopeOf(entry.pattern) === 'per-entity' || [...entry.readers, ...entry.writers].some((use) => inSameFunction(use.call, call));
}

/** A script whose text is elsewhere may do anything to its keys. */
function isOpaqueScript(entry: KeyEntry, { call }: Use): boolean {
  return /^(?:EVAL|FCALL)/.test(call.command) && !entry.uses.some((use) => use.call.form === 'lua');
}
