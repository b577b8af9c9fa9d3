import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** What each folder of server/src may import. Data flows one way; see docs/architecture.md. */
const LAYERS = {
  model: [],
  redis: ['model'],
  workspace: ['model', 'redis'],
  analysis: ['model', 'redis', 'workspace'],
  keymap: ['model', 'redis'],
  rules: ['model', 'redis', 'keymap', 'report'],
  fixes: ['model', 'redis', 'keymap'],
  live: ['model', 'redis'],
  report: ['model'],
  engine: ['model', 'redis', 'workspace', 'analysis', 'keymap', 'rules', 'fixes', 'live', 'report'],
  lsp: ['model', 'engine', 'report'],
  cli: ['model', 'engine', 'report'],
};

const layerRules = Object.entries(LAYERS).map(([layer, allowed]) => {
  const forbidden = Object.keys(LAYERS).filter((other) => other !== layer && !allowed.includes(other));
  const patterns = [
    { regex: `^(\\.\\./)+(${forbidden.join('|')})/`, message: `${layer} may import only: ${allowed.join(', ')}.` },
  ];
  patterns.push({ regex: '^ioredis$', message: 'Only live/ talks to Redis, and through its allow-list.' });
  return { files: [`server/src/${layer}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
});

export default typescript.config(
  { ignores: ['dist/**'] },
  js.configs.recommended,
  typescript.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['client/src/**/*.ts', 'server/**/*.ts'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  layerRules,
);
