import { ts } from 'ts-morph';
import type { Call } from '../../model/call';
import { spelled, spelledFor } from '../clients';
import { isOfType, named } from '../editing/bindings';
import { requireMethods } from '../editing/client-type';
import {
  countOf,
  escapes,
  isPresenceTest,
  membershipOf,
  orEmpty,
  type Reply,
  replyOf,
} from '../editing/reply-uses';
import { functionOf, hasEffect, isAssigned, isSettledAt } from '../editing/scope';
import {
  callHelper,
  directSite,
  helperFor,
  keepTypeArgument,
  replaceArguments,
  requireText,
  type Site,
} from '../editing/site';
import { citeNode, constantOf, find, unwrapped, wrapped } from '../editing/source';
import { requireUnstubbed } from '../editing/stubs';
import { quoted } from '../editing/style';
import { callsWhere, type Fix, isPressing, refuse } from '../fix';
import { mayReadAll } from '../keys/facts';
import { dropBounds, rangeOf } from '../keys/ranges';

const COUNTS: Record<string, string> = { H: 'hlen', S: 'scard', L: 'llen', X: 'xlen', Z: 'zcard' };
const { StringLike, NumberLike, Undefined, Null } = ts.TypeFlags;

export const selectFields: Fix<Call> = {
  id: 'select-fields',
  grade: 'safe',
  // A hash whose fields the code names one by one is a record, and seldom big.
  applies: (facts) =>
    facts.finding.rule === 'unbounded-read' &&
    (facts.subject.command !== 'HGETALL' || facts.subject.reply === 'counted' || isPressing(facts)),
  subjects: callsWhere(mayReadAll),
  title: ({ command }) =>
    `Ask Redis for just ${command === 'HGETALL' ? 'the fields that are read, or their count' : command === 'SMEMBERS' ? 'the count, or whether one member is there' : 'the count'}`,
  rewrite(call, draft) {
    const site = directSite(draft, call);
    requireText(site);
    if (call.client.reshapesReplies && call.client.dialect !== 'ioredis')
      refuse("The client's options change the shape of its replies.");
    if (call.client.dialect === 'unknown') draft.caveat = 'if this is a real Redis client';
    const reply = replyOf(site);
    const counts = reply.uses.map((use) => countOf(use, isRecord(site)));
    const tests =
      call.command === 'SMEMBERS' && reply.uses.length === 1
        ? membershipOf(reply.uses[0])
        : undefined;
    if (counts.every((count) => count !== undefined)) countInstead(site, reply, counts);
    else if (tests) testMemberInstead(site, reply, tests);
    else if (call.command === 'HGETALL') readFieldsInstead(site, reply);
    else escapes(reply.uses[counts.indexOf(undefined)]);
  },
  example: {
    helper: { name: 'fields', imports: ['readFields'] },
    code: (client, key, library, command = 'HGETALL') =>
      command === 'HGETALL'
        ? `const { name, plan } = (await readFields(${client}, ${key}, ['name', 'plan'])) ?? {};`
        : `const count = await ${client}.${spelled(COUNTS[command[0]], library)}(${key});`,
  },
};

function isRecord({ call }: Site): boolean {
  return (
    call.command === 'HGETALL' || (call.command === 'XRANGE' && call.client.dialect === 'upstash')
  );
}

function countInstead(site: Site, reply: Reply, counts: ts.Expression[]): void {
  const { draft, call, args } = site;
  const range = rangeOf(site);
  if (!range || range.withScores || !(range.whole || (range.byScore && !range.descending)))
    refuse('No command counts this range.');
  const isUnguarded = (use: ts.Expression): boolean =>
    [use, reply.value].every((one) => orEmpty(one) === wrapped(one));
  if (
    call.command === 'HGETALL' &&
    call.client.dialect === 'upstash' &&
    reply.uses.some(isUnguarded)
  )
    refuse('Upstash answers null for a missing hash, on which this throws, and a count would not.');
  if (range.whole) dropBounds(site);
  const method = range.whole ? COUNTS[call.command[0]] : 'zcount';
  const command = sendInstead(site, method, range.whole ? [args[0]] : args.slice(0, 3));
  if (!reply.variable) return draft.replace(counts[0], awaitIn(counts[0], command));
  const name = draft.freeName(reply.variable, `${reply.variable.name.getText()}Count`);
  draft.replace(reply.variable, `${name} = await ${command}`);
  for (const count of counts) draft.replace(count, name);
}

function testMemberInstead(site: Site, reply: Reply, test: ts.CallExpression): void {
  const { draft, call, style, node } = site;
  const [member] = test.arguments;
  if (call.client.dialect === 'upstash')
    refuse('Upstash parses the members that it reads, so `includes` and SISMEMBER differ.');
  if (ts.isSpreadElement(member)) escapes(test);
  requireKnownAt(site, member);
  // Members are text, so `includes` finds nothing else, where Redis would take 42 for '42'.
  const isText = isOfType(unwrapped(member), StringLike);
  if (!isText && find(node, hasEffect).length > 1)
    refuse(
      `\`${member.getText()}\` may not be text, and skipping the read would skip other calls too.`,
    );
  const isIn = `Boolean(await ${sendInstead(site, 'sismember', [site.args[0], member])})`;
  const answer = isText
    ? isIn
    : `typeof ${member.getText()} === ${quoted('string', style)} && ${isIn}`;
  if (!reply.variable) {
    const isOperand =
      ts.isExpression(test.parent) &&
      !ts.isArrowFunction(test.parent) &&
      !ts.isParenthesizedExpression(test.parent);
    return draft.replace(test, isText || !isOperand ? answer : `(${answer})`);
  }
  const name = draft.freeName(reply.variable, 'isMember');
  draft.replace(reply.variable, `${name} = ${answer}`);
  draft.replace(test, name);
}

/** `method` is as ioredis spells it. */
function requireMethod(site: Site, method: string): string {
  const name = spelledFor(site.call, method);
  requireMethods(site, [name]);
  requireUnstubbed(site, name);
  return name;
}

function sendInstead(site: Site, method: string, args: ts.Expression[]): string {
  const texts = args.map((argument) => argument.getText());
  return `${site.receiver.getText()}.${requireMethod(site, method)}(${texts.join(', ')})`;
}

function awaitIn(node: ts.Node, command: string): string {
  const bindsTighter =
    ts.isPropertyAccessExpression(node.parent) ||
    node.parent.getText().startsWith(`${node.getText()} **`);
  return bindsTighter ? `(await ${command})` : `await ${command}`;
}

function readFieldsInstead(site: Site, reply: Reply): void {
  const { draft, call, source, args } = site;
  const { dialect, major } = call.client;
  const fields = [...new Set(reply.uses.flatMap((use) => fieldsOf(site, use)))];
  if (fields.length === 0) refuse('No field of the result is used.');
  // Any other name may be `constructor`, which a reply inherits or not, as its client has it.
  const areConstant = fields.every((field) => /^['"]/.test(field));
  if (!areConstant && dialect === 'node-redis' && major === undefined)
    refuse('What a missing field gives depends on the version of node-redis, which is not known.');
  const access = wrapped(reply.value).parent;
  if (areConstant && !reply.variable && dialect !== 'upstash' && hasFallback(access)) {
    const method = requireMethod(site, 'hget');
    return draft.replace(
      access,
      `(await ${site.receiver.getText()}.${method}(${args[0].getText()}, ${fields[0]}))`,
    );
  }
  const helper = helperFor(call, 'fields');
  requireMethod(site, dialect === 'upstash' ? 'multi' : 'hmget');
  keepTypeArgument(site);
  callHelper(site, draft.use(source, helper, 'readFields'));
  replaceArguments(site, 1, [`[${fields.join(', ')}]`]);
}

/** Before `??` or `||`, HGET's null does as well as a missing property. */
function hasFallback(access: ts.Node): boolean {
  const { parent } = access;
  return (
    ts.isBinaryExpression(parent) &&
    parent.left === access &&
    ['??', '||'].includes(parent.operatorToken.getText())
  );
}

/** The fields that one use of the reply reads, as expressions. */
function fieldsOf(site: Site, use: ts.Expression): string[] {
  const node = orEmpty(use);
  const { parent } = node;
  const fixed = (name: string): string =>
    name in Object.prototype ? escapes(use) : quoted(name, site.style);
  if (
    ts.isVariableDeclaration(parent) &&
    ts.isObjectBindingPattern(parent.name) &&
    parent.initializer === node
  ) {
    return parent.name.elements.map(({ dotDotDotToken, propertyName, name }) => {
      const property = propertyName ?? name;
      return !dotDotDotToken && (ts.isIdentifier(property) || ts.isStringLiteral(property))
        ? fixed(property.text)
        : escapes(use);
    });
  }
  // Only whether there is a reply at all, which stays the same.
  if (isPresenceTest(node)) return [];
  const isAccess =
    (ts.isPropertyAccessExpression(parent) || ts.isElementAccessExpression(parent)) &&
    parent.expression === node;
  if (
    !isAccess ||
    isAssigned(parent) ||
    (ts.isCallExpression(parent.parent) && parent.parent.expression === parent)
  )
    escapes(use);
  if (ts.isPropertyAccessExpression(parent)) return [fixed(parent.name.text)];
  const literal = unwrapped(parent.argumentExpression);
  if (ts.isStringLiteralLike(literal) || ts.isNumericLiteral(literal)) return [fixed(literal.text)];
  if (!ts.isIdentifier(literal) && constantOf(literal) !== undefined) escapes(use);
  requireKnownAt(site, parent.argumentExpression);
  // Making text of an object can throw, which a guard may be there to prevent.
  if (
    isGuarded(site, parent) &&
    !isOfType(unwrapped(parent.argumentExpression), StringLike | NumberLike | Undefined | Null)
  )
    refuse(
      `\`${parent.getText()}\` (${citeNode(parent)}) is read only after a test, which the read would come before.`,
    );
  return [parent.argumentExpression.getText()];
}

/** Whether a test of the field's name lies between the read and a use. */
function isGuarded({ node }: Site, use: ts.ElementAccessExpression): boolean {
  const name = unwrapped(use.argumentExpression) as ts.Identifier;
  return named(functionOf(node), name.text).some(
    (other) =>
      node.end <= other.pos && other.end <= use.pos && !ts.isElementAccessExpression(other.parent),
  );
}

/** Only a constant, or a name that has its final value by then, can move up to the read. */
function requireKnownAt(site: Site, expression: ts.Expression): void {
  const node = unwrapped(expression);
  if (constantOf(node) === undefined && !(ts.isIdentifier(node) && isSettledAt(node, site.node)))
    refuse(
      `\`${node.getText()}\` (${citeNode(node)}) may not have its value yet when the read is sent.`,
    );
}
