import { Redis } from 'ioredis';

export const redis = new Redis(process.env.SHOP_REDIS_URL ?? 'redis://127.0.0.1:6390');
