import type { Location as LspLocation, ReferenceParams } from 'vscode-languageserver';
import { compareLocations, locationId } from '../model/location';
import { fileOf } from './places';
import type { Project } from './project';

/** Every call that uses the key under the cursor. Its declarations are the literals that spell it outside those calls. */
export async function references(project: Project, { textDocument, position, context }: ReferenceParams): Promise<LspLocation[] | null> {
  const file = fileOf(textDocument.uri);
  const offset = project.document(file)?.offsetAt(position);
  const found = offset === undefined ? undefined : (await project.analysis())?.keyAt(file, offset);
  if (!found) return null;
  const places = found.entries.flatMap(({ uses }) =>
    uses.flatMap(({ call: { at }, key }) => {
      const apart = key.pattern.literals.filter((literal) => literal.file !== at.file || literal.end < at.start || literal.start > at.end);
      return context.includeDeclaration ? [at, ...apart] : [at];
    }),
  );
  return [...new Map(places.map((at) => [locationId(at), at])).values()].sort(compareLocations).map((at) => project.locate(at));
}
