import type { Config } from '../model/config';
import { DISTINCTIVE_COMMANDS } from '../redis/commands';

/** What a glance at a file's text shows. Traits decide which files are parsed, never what is found in them. */
export type Trait =
  | 'mentions-redis'
  | 'imports-client'
  | 'may-call'
  | 'calls-distinctive'
  | 'defines-commands'
  | 'shards'
  | 'suppresses'
  | 'barrel'
  | 'configured'
  | 'not-utf8';

const WORDS = /redis|valkey|upstash|vercel\/kv|shard|keyheat-ignore/i;
const REDIS = /redis|valkey|upstash|vercel\/kv/i;
const CLIENT_IMPORT = /(?:from|import\s*\(|require\s*\()\s*['"](?!\.|[@~]\/)(?:[^'"\n]{0,40}(?:redis|valkey)|@vercel\/kv|bun['"])/;
const DISTINCTIVE_CALL = new RegExp(`\\.(?:${DISTINCTIVE_COMMANDS.filter((name) => /^[HLRSXZ]|^INCRBY$/.test(name)).join('|')})(?:Async|Buffer|Stream|Iterator|WithScores)?[(<]`, 'i');
const EVERYDAY_CALL = /\.(?:m?[gs]et|del|unlink|keys|scan|eval|p?expire|incr|decr|exists|p?ttl|publish|subscribe|p?subscribe|multi|pipeline|call|send|flush|ping|rename|monitor|config|memory|info|type|persist|append|ltrim|copy|watch|pf|geo|b[lrz]|json)\w*\b|\]\(/i;
const BARREL = /export\s*(?:type\s*)?(?:\*|\{[^}]*\})[^;\n]*from\s*['"]|(?:exports[\w.]*\s*=|\.\.\.|__exportStar\()\s*require\(/;

export function traitsOf(text: string, config: Config): Trait[] {
  const traits: Trait[] = [];
  if (text.startsWith('\uFFFD\uFFFD') || text.charCodeAt(1) === 0) return ['not-utf8'];
  if (WORDS.test(text)) {
    if (REDIS.test(text)) traits.push('mentions-redis');
    if (CLIENT_IMPORT.test(text)) traits.push('imports-client');
    if (/shard/i.test(text) && /[\w)\]] ?% ?[\w(]|Math\.round/.test(text)) traits.push('shards');
    if (text.includes('keyheat-ignore')) traits.push('suppresses');
    if (text.includes('defineCommand') || text.includes('defineScript')) traits.push('defines-commands');
  }
  if (DISTINCTIVE_CALL.test(text)) traits.push('calls-distinctive');
  if (EVERYDAY_CALL.test(text)) traits.push('may-call');
  if (BARREL.test(text)) traits.push('barrel');
  if ([...config.clients, ...config.wrappers].some(({ name }) => text.includes(name.slice(name.lastIndexOf('.') + 1)))) traits.push('configured');
  return traits;
}
