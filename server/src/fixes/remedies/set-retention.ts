import { ts } from 'ts-morph';
import { isUrlName } from '../../knowledge/names';
import type { Call } from '../../model/call';
import { sharedConstant } from '../editing/choices';
import type { Draft } from '../editing/draft';
import { addProperties } from '../editing/properties';
import { functionOf } from '../editing/scope';
import { constantOf, find, nodeAt, unwrapped } from '../editing/source';
import { isLive, refuse, type Fix } from '../fix';
import { LIMITS, missingLimits } from '../keys/retention';

const DEFAULTS = 'defaultJobOptions';
const COMPLETED = LIMITS[0].option;

export const setRetention: Fix<Call> = {
  id: 'set-retention',
  grade: 'trade-off',
  applies: (facts) => facts.finding.rule === 'unbounded-retention' && isLive(facts),
  subjects: ({ keyMap }, file) =>
    keyMap
      .callsIn(file)
      .filter(
        ({ role, client: { library } }) =>
          role === 'owner' && library?.does === 'opens' && library.queues,
      ),
  takesAlong: () => true,
  // The next job to finish would remove a whole backlog in one script, which blocks Redis.
  title: () =>
    'Keep only the latest finished jobs (older ones are deleted; clean() a big backlog first)',
  rewrite(call, draft) {
    const source = draft.source(call.at.file);
    const node = openingAt(source, call);
    if (!node?.arguments?.length || node.arguments.some(ts.isSpreadElement))
      refuse("The queue's options are not written where it is set up.");
    const keeper = find(node, ts.isPropertyAssignment).find(
      ({ name, initializer }) =>
        name.getText() === COMPLETED && constantOf(initializer) === 'false',
    );
    const missing = missingLimits(call, draft, { overridesFalse: !!keeper });
    if (keeper && missing.has(COMPLETED)) {
      draft.replace(keeper.initializer, missing.get(COMPLETED)!);
      missing.delete(COMPLETED);
    }
    if (missing.size === 0) return;
    const limits = propertiesFor(draft, source, missing);
    if (call.client.library!.package.startsWith('@nestjs/'))
      for (const options of node.arguments) extend({ call, draft, limits }, registered(options));
    else extendArguments({ call, draft, limits }, node.arguments);
  },
  example: {
    code: () => `// In the queue's options:
const defaultJobOptions = { ${LIMITS.map(({ option, count }) => `${option}: ${count}`).join(', ')} };`,
  },
};

/** `new Queue(...)`, or the `super(...)` of a class that extends it. */
function openingAt(
  source: ts.SourceFile,
  { at }: Call,
): ts.CallExpression | ts.NewExpression | undefined {
  const start = nodeAt(source, at.start);
  const heritage = ts.findAncestor(start, ts.isHeritageClause);
  if (heritage) {
    const [only, other] = find(heritage.parent, ts.isCallExpression).filter(
      ({ expression }) => expression.kind === ts.SyntaxKind.SuperKeyword,
    );
    return other ? undefined : only;
  }
  const node = ts.findAncestor(start, ts.isCallOrNewExpression);
  return node?.end === at.end ? node : undefined;
}

/** Several queues of a file share one constant. */
function propertiesFor(draft: Draft, source: ts.SourceFile, limits: Map<string, string>): string[] {
  const properties = [...limits].map(([option, value]) => `${option}: ${value}`);
  const isLiteral = [...limits.values()].every((value) => /^[\d{]/.test(value));
  if (draft.places === 1 || limits.size === 1 || !isLiteral) return properties;
  return [`...${sharedConstant(draft, source, 'JOB_RETENTION', `{ ${properties.join(', ')} }`)}`];
}

function objectOf(properties: string[]): string {
  const [only, other] = properties;
  return !other && only.startsWith('...')
    ? only.slice('...'.length)
    : `{ ${properties.join(', ')} }`;
}

interface Change {
  call: Call;
  draft: Draft;
  /** As properties of an object. */
  limits: string[];
}

function extendArguments(change: Change, args: readonly ts.Expression[]): void {
  const { call, draft, limits } = change;
  const last = unwrapped(args.at(-1)!);
  const isBull = call.client.library!.package === 'bull';
  const mayBeUrl = isBull && args.length === 2 && !ts.isObjectLiteralExpression(last);
  const isUrl =
    ts.isStringLiteralLike(last) || ts.isTemplateExpression(last) || isUrlName(last.getText());
  if (mayBeUrl && !isUrl) refuse(`\`${last.getText()}\` may be a URL or options.`);
  if (args.length > 1 && !mayBeUrl) return extend(change, args.at(-1)!);
  // BullMQ's options must have a connection. An empty one is its default.
  const options = [...(isBull ? [] : ['connection: {}']), `${DEFAULTS}: ${objectOf(limits)}`];
  draft.insert(last.getSourceFile(), args.at(-1)!.end, `, { ${options.join(', ')} }`);
}

/** The options that NestJS is given for one queue: as they are, or from a factory written there. */
function registered(argument: ts.Expression): ts.Expression {
  const options = unwrapped(argument);
  const provider = ts.isObjectLiteralExpression(options)
    ? options.properties.find(({ name }) => /^use[A-Z]/.test(name?.getText() ?? ''))
    : undefined;
  const made = provider ? resultOf(provider) : options;
  return made && ts.isObjectLiteralExpression(made)
    ? made
    : refuse("The queue's options are not written where it is registered.");
}

function resultOf(provider: ts.ObjectLiteralElement): ts.Expression | undefined {
  const factory = ts.isPropertyAssignment(provider) ? provider.initializer : provider;
  if (ts.isArrowFunction(factory) && !ts.isBlock(factory.body)) return unwrapped(factory.body);
  const [only, other] = find(factory, ts.isReturnStatement);
  return only?.expression && !other && functionOf(only) === factory
    ? unwrapped(only.expression)
    : undefined;
}

function extend({ call, draft, limits }: Change, argument: ts.Expression): void {
  const options = unwrapped(argument);
  const properties = ts.isObjectLiteralExpression(options) ? options.properties : [];
  const at = properties.findIndex(({ name }) => name?.getText().replace(/['"]/g, '') === DEFAULTS);
  const own = properties.slice(at).some(ts.isSpreadAssignment) ? undefined : properties[at];
  if (own && ts.isPropertyAssignment(own)) return addProperties(draft, own.initializer, limits);
  if (own) return draft.replace(own, `${DEFAULTS}: { ...${DEFAULTS}, ${limits.join(', ')} }`);
  if (call.client.library!.queues!.some(({ hasDefaults }) => hasDefaults))
    refuse(
      `The queue may get \`${DEFAULTS}\` from elsewhere, and new ones here would replace them.`,
    );
  addProperties(draft, argument, [`${DEFAULTS}: ${objectOf(limits)}`]);
}
