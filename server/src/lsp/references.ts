import type { Location as LspLocation, ReferenceParams } from 'vscode-languageserver';
import { uniqueBy } from '../model/collections';
import { compareLocations, locationId } from '../model/location';
import { fileOf } from './places';
import type { Project } from './project';
import { headOf, keyArgument } from './spans';

/** The key under the cursor in every call that uses it. Its declarations are the literals that spell it. */
export async function references(
  project: Project,
  { textDocument, position, context }: ReferenceParams,
): Promise<LspLocation[] | null> {
  const file = fileOf(textDocument.uri);
  const offset = project.document(file)?.offsetAt(position);
  const analysis = await project.analysis();
  const found = offset === undefined ? undefined : analysis?.keyAt(file, offset);
  if (!analysis || !found) return null;
  const places = found.entries.flatMap(({ uses }) =>
    uses.flatMap((use) => {
      const argument = keyArgument(use) ?? use.call.at;
      const apart = use.key.pattern.literals.filter(
        (at) => at.file !== argument.file || at.end < argument.start || at.start > argument.end,
      );
      return context.includeDeclaration ? [argument, ...apart] : [argument];
    }),
  );
  // TypeScript marks the same words, and the editor lists equal ranges once.
  return uniqueBy(places, locationId)
    .sort(compareLocations)
    .map((at) => project.locate(headOf(analysis, at)));
}
