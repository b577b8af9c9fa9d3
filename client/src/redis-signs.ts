import { basename } from 'node:path';

// "Redistribution" stands in many a licence header.
const REDIS = /redis(?!trib|cover|count|play|patch)|valkey|@vercel\/kv/i;

/** Whether a file gives any reason to start the language server: a keyheat.json, or a manifest or source that names Redis. */
export function suggestsRedis(path: string, text: string): boolean {
  return basename(path) === 'keyheat.json' || REDIS.test(text);
}
