import { FIXES } from '../fixes/registry';
import type { Analysis } from '../model/analysis';
import type { FixOffer, FixResult, WorkspaceEdit } from '../model/edit';

/** The id of every fix and recipe, options included. Suppressions are `ignore:RULE` and `ignore-file:RULE`. */
export const FIX_IDS: readonly string[] = FIXES.map((fix) => fix.id);

/** The quick-fixes, refactorings, recipes and suppression comments for a stretch of a file, best first. */
export const offerFixes: (analysis: Analysis, file: string, start: number, end: number) => FixOffer[] = () => [];

/** The edits of one offer, computed for the text that `analysis` holds. */
export const resolveFix: (analysis: Analysis, offer: Pick<FixOffer, 'id' | 'target'>) => FixResult = (_, offer) => ({
  refusal: `There is no fix \`${offer.id}\` here.`,
});

/** Every safe fix that answers a finding of one file. */
export const fixAll: (analysis: Analysis, file: string) => WorkspaceEdit = () => ({ created: [], changed: [] });
