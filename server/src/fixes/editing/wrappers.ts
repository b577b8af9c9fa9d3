// A key's call may go through the project's own function. The command inside is then rewritten,
// in a sibling of that function if other keys go through it too.
import { ts } from 'ts-morph';
import { senderOf } from '../../keymap/senders';
import type { Call } from '../../model/call';
import { cached, groupBy, perObject, uniqueBy } from '../../model/collections';
import type { KeyMap } from '../../model/key-map';
import { locationId } from '../../model/location';
import { refuse } from '../fix';
import { declarationOf, usesOf } from './bindings';
import { definitionOf } from './client-type';
import type { Draft } from './draft';
import { importsFrom } from './modules';
import { functionOf, holds, isExported, nameOfFunction } from './scope';
import { callNodeOf, theCall } from './site';
import { identifiersIn, indentationOf, startsLine, statementOf } from './source';
import { stubOfWrapper } from './stubs';
import { styleOf } from './style';
import { dropUnused } from './unused';

/** Nobody would merge a copy of a longer function. */
const MAX_LINES = 25;

const ownersBySender = perObject((keyMap: KeyMap) =>
  groupBy(
    keyMap.calls.filter(
      ({ form, role, fileRole }) => form === 'wrapper' && role === 'owner' && fileRole !== 'test',
    ),
    (owner) => locationId(senderOf(keyMap, owner).at),
  ),
);

/** The call that owns the key, for a call of the function that holds it. */
export function ownerOf(keyMap: KeyMap, caller: Call): Call | undefined {
  const sender = senderOf(keyMap, caller);
  if (sender.role === 'owner') return sender;
  const owners = (ownersBySender(keyMap).get(locationId(sender.at)) ?? []).filter(({ keys }) =>
    keys.some(({ pattern }) =>
      caller.keys.some((key) => [key.pattern.glob, key.pattern.family].includes(pattern.glob)),
    ),
  );
  return owners.length === 1 ? owners[0] : undefined;
}

export interface Rewriting {
  /** Ends the name of a sibling: `Paged`. */
  suffix: string;
  /** The change suits every key, so no sibling is needed. */
  suitsAll?: boolean;
  /** The sibling serves any key, so one that an earlier fix wrote will do. */
  isReusable?: boolean;
  /** Called once for each command that reaches the client. */
  rewrite(sender: Call): void;
}

/** Rewrites the commands that some calls end in, and those of no other key. */
export function atSenders(
  draft: Draft,
  owners: Call[],
  { suffix, suitsAll, isReusable, rewrite }: Rewriting,
): void {
  const { keyMap } = draft.analysis;
  const globs = new Set(owners.flatMap(({ keys }) => keys.map(({ pattern }) => pattern.glob)));
  const sendersOf = (calls: Call[]): Call[] =>
    uniqueBy(
      calls.map((call) => senderOf(keyMap, call)),
      ({ at }) => locationId(at),
    );
  const sharing = new Map<string, boolean>();
  const isShared = (call: Call): boolean => {
    if (call.role === 'caller') return true;
    const id = locationId(senderOf(keyMap, call).at);
    return cached(sharing, id, () =>
      (ownersBySender(keyMap).get(id) ?? []).some(({ keys }) =>
        keys.some(({ pattern }) => !globs.has(pattern.glob)),
      ),
    );
  };
  const direct = owners.find(
    (call) => call.form !== 'wrapper' && isShared(call) && call.role === 'owner',
  );
  if (direct) refuse(`${theCall(direct)} is used with more than one key.`);

  const wrapped = new Set(
    owners.filter((call) => call.form === 'wrapper' && !suitsAll && isShared(call)),
  );
  for (const sender of sendersOf(owners.filter((call) => !wrapped.has(call)))) rewrite(sender);
  for (const [wrapper, calls] of groupBy(wrapped, (call) => wrapperOf(draft, call))) {
    const name = nameOfFunction(wrapper) as ts.Identifier;
    const callees = [...new Set(calls.map((call) => callNodeOf(draft, call).expression))];
    const source = wrapper.getSourceFile();
    const step = `${source.fileName} ${name.pos} ${suffix}`;
    if (isReusable && (identifiersIn(source).has(name.text + suffix) || !draft.isFirst(step))) {
      callInstead(draft, callees, name.text + suffix);
      continue;
    }
    const sibling = draft.freeName(source, name.text + suffix);
    const original =
      ts.isVariableDeclaration(name.parent) || ts.isPropertyAccessExpression(name.parent)
        ? statementOf(name)
        : name.parent;
    draft.copy(original, () => {
      draft.replace(name, sibling);
      for (const sender of sendersOf(calls)) rewrite(sender);
    });
    if (!isExported(name.parent)) exportAlike(draft, name, sibling);
    callInstead(draft, callees, sibling);
  }
}

/** The function that a call names, if the command is written in it and it can be copied. */
function wrapperOf(draft: Draft, call: Call): ts.Node {
  const callee = callNodeOf(draft, call).expression;
  const sender = callNodeOf(draft, senderOf(draft.analysis.keyMap, call));
  const wrapper = ts.findAncestor(
    sender,
    (node) => ts.isFunctionLike(node) && !!nameOfFunction(node),
  );
  const name = wrapper && nameOfFunction(wrapper);
  const definition = definitionOf(draft.analysis, callee);
  const isCopyable =
    name &&
    ts.isIdentifier(name) &&
    definition === wrapper &&
    wrapper.getText().split('\n').length <= MAX_LINES &&
    !/^(?:export default|@|override)/.test(wrapper.getText()) &&
    !holds(wrapper, callee);
  if (!isCopyable)
    refuse(
      `${theCall(call)} goes through \`${callee.getText().split('.').at(-1)}\`, which other keys share, and which is too long or indirect to copy.`,
    );
  const stub = stubOfWrapper(draft.analysis, call, name.text);
  if (stub)
    refuse(`The test at ${stub} stubs \`${name.text}\`, and a sibling would slip past that.`);
  return wrapper;
}

/**
 * Lists the sibling wherever `export { name }` or `module.exports = { name }` lists the original.
 */
function exportAlike(draft: Draft, name: ts.Identifier, sibling: string): void {
  if (!ts.isFunctionDeclaration(name.parent) && !ts.isVariableDeclaration(name.parent)) return;
  for (const { parent } of usesOf(name)) {
    if (ts.isShorthandPropertyAssignment(parent) || ts.isExportSpecifier(parent))
      listAfter(draft, parent, sibling);
  }
}

function listAfter(draft: Draft, item: ts.Node, name: string): void {
  const source = item.getSourceFile();
  draft.insert(
    source,
    item.end,
    `,${startsLine(item) ? styleOf(source).eol + indentationOf(item) : ' '}${name}`,
  );
}

function callInstead(draft: Draft, callees: ts.Expression[], sibling: string): void {
  const names = callees.map((callee) =>
    ts.isPropertyAccessExpression(callee) ? callee.name : callee,
  );
  const replaced = new Set<ts.Node>(names);
  for (const name of names) draft.replace(name, sibling);
  const declarations = callees.filter(ts.isIdentifier).map((callee) => declarationOf(callee)!);
  for (const declaration of new Set(declarations)) {
    if (!ts.isImportSpecifier(declaration) && !ts.isBindingElement(declaration)) continue;
    const source = declaration.getSourceFile();
    const [present] = importsFrom(source, () => true).filter(
      ({ name }) => name.getText() === sibling,
    );
    if (
      (!present && identifiersIn(source).has(sibling)) ||
      !ts.isSourceFile(functionOf(declaration))
    )
      refuse(`\`${sibling}\` cannot be imported into ${source.fileName.split('/').at(-1)}.`);
    if (!present && !draft.isFirst(`${source.fileName} imports ${sibling}`)) continue;
    if (present) dropUnused(callees.filter(ts.isIdentifier), draft);
    else if (usesOf(declaration.name as ts.Identifier).every((use) => replaced.has(use)))
      draft.replace(declaration, sibling);
    else listAfter(draft, declaration, sibling);
  }
}
