// KEYS that only feeds a DEL needs no helper: the client's own iterator can delete page by page.
import { ts } from 'ts-morph';
import { callsAt } from '../../keymap/senders';
import { commandIs } from '../../knowledge/commands';
import { declarationOf, usesOf } from './bindings';
import { requireMethods } from './client-type';
import { awaited, hasEffect, holds, isCallOf, variablesIn } from './scope';
import type { ClientSite } from './site';
import { endOfLine, find, indentationOf, isTypeScript, statementOf } from './source';
import { requireUnstubbed } from './stubs';

/** With `$` for the list. */
const IS_NOT_EMPTY = /^(?:\$ && )?\$\??\.length(?: (?:>|!==?) 0)?$/;

/** Gives false unless the statement after the KEYS deletes its reply, and nothing else uses that. */
export function deleteByPage(site: ClientSite, count: number): boolean {
  const { draft, source, style, node, receiver, args } = site;
  const iterator = iteratorOf(site);
  const variable = awaited(node)?.parent;
  const statement = statementOf(node);
  if (
    !iterator ||
    ts.isOptionalChain(node) ||
    !variable ||
    !ts.isVariableDeclaration(variable) ||
    !ts.isIdentifier(variable.name) ||
    variable.parent.parent !== statement ||
    (variable.parent as ts.VariableDeclarationList).declarations.length > 1
  )
    return false;
  const { statements } = statement.parent as ts.Block;
  const next = statements[statements.indexOf(statement as ts.Statement) + 1];
  if (!next || !usesOf(variable.name).every((use) => holds(next, use))) return false;
  if (!onlyDeletes(site, next, variable.name)) return false;

  requireMethods(site, [iterator.method]);
  requireUnstubbed(site, iterator.method);
  const [match, size] = iterator.options;
  const type = isTypeScript(source) ? iterator.type : '';
  const pages = `${receiver.getText()}.${iterator.method}({ ${match}: ${args[0].getText()}, ${size}: ${count} })${type}`;
  const margin = style.eol + indentationOf(statement);
  const body = source.text.slice(endOfLine(statement), endOfLine(next)).trimStart();
  const indented = body.replace(/\n(?=[ \t]*\S)/g, `\n${style.indent}`);
  draft.replace(statement, `for await (const ${variable.name.text} of ${pages}) {`);
  draft.replaceRange(
    source,
    endOfLine(statement),
    endOfLine(next),
    margin + style.indent + indented + `${margin}}`,
  );
  return true;
}

interface Pager {
  method: string;
  options: [match: string, count: string];
  /** What TypeScript must be told about its pages. */
  type: string;
}

/** That of node-redis 4 gives single keys, and rounds a 64-bit cursor. */
function iteratorOf({ library, call: { client } }: ClientSite): Pager | undefined {
  if (client.cluster !== 'no' || client.form) return undefined;
  if (library === 'ioredis')
    return {
      method: 'scanStream',
      options: ['match', 'count'],
      type: ' as AsyncIterable<string[]>',
    };
  return library === 'node-redis' && (client.major ?? 0) >= 5
    ? { method: 'scanIterator', options: ['MATCH', 'COUNT'], type: '' }
    : undefined;
}

/** Whether running a statement for each page, empty ones too, does what running it once did. */
function onlyDeletes(
  { draft, source }: ClientSite,
  whole: ts.Statement,
  keys: ts.Identifier,
): boolean {
  const isKeys = (node: ts.Node): boolean =>
    ts.isIdentifier(node) && declarationOf(node) === keys.parent;
  const isOneKey = (node: ts.Node): boolean =>
    ts.isIdentifier(node) && holds(whole, declarationOf(node) ?? source);

  const isDelete = (node: ts.Node, isGuarded: boolean): boolean => {
    if (!ts.isCallExpression(node) || !ts.isPropertyAccessExpression(node.expression)) return false;
    const calls = callsAt(draft.analysis.keyMap, {
      file: source.fileName,
      start: node.expression.name.getStart(),
    });
    return (
      calls.length > 0 &&
      calls.every(({ command, batch }) => commandIs(command, 'deletes') && !batch) &&
      node.arguments.every((argument) => {
        const list = ts.isSpreadElement(argument) ? argument.expression : argument;
        if (isKeys(list)) return isGuarded;
        const names = variablesIn(argument);
        return (
          find(argument, hasEffect).length === 0 && names.some(isOneKey) && !names.some(isKeys)
        );
      })
    );
  };
  const isDeleteOfEach = (node: ts.Node): boolean => {
    const [each] = isCallOf(node, /^Promise\.all$/) ? node.arguments : [];
    if (!each || !ts.isCallExpression(each) || each.expression.getText() !== `${keys.text}.map`)
      return false;
    const [visit] = each.arguments;
    return ts.isArrowFunction(visit) && isDelete(visit.body, false);
  };
  const isPlain = (node: ts.Statement, isGuarded: boolean): boolean => {
    if (ts.isBlock(node)) return node.statements.every((one) => isPlain(one, isGuarded));
    if (ts.isForOfStatement(node)) return isKeys(node.expression) && isPlain(node.statement, false);
    if (ts.isIfStatement(node))
      return (
        !node.elseStatement &&
        IS_NOT_EMPTY.test(node.expression.getText().replaceAll(keys.text, '$')) &&
        isPlain(node.thenStatement, true)
      );
    const sent =
      ts.isExpressionStatement(node) &&
      ts.isAwaitExpression(node.expression) &&
      node.expression.expression;
    return !!sent && (isDelete(sent, isGuarded) || isDeleteOfEach(sent));
  };
  return isPlain(whole, false);
}
