import type { Framework } from './framework';

/** Nuxt, and h3 under it. */
export const nuxt: Framework = {
  exports: [
    { file: /\/server\/middleware\/[^/]+$/, names: 'default', trigger: 'global' },
    {
      file: /\/server(?:\/routes|(?=\/api\/))(\/.*?)(?:\.(get|post|put|patch|delete))?\.[jt]s$/,
      names: 'default',
      trigger: 'route',
    },
  ],
  registrations: [
    { calls: 'defineNitroPlugin', trigger: 'start-up' },
    { calls: 'defineCachedFunction', trigger: 'memo' },
  ],
};
