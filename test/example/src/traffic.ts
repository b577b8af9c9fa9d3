import { keys } from './keys.js';
import { redis } from './redis.js';

export async function countVisit(): Promise<void> {
  await redis.incr(keys.visits);
}

export async function countView(productId: string): Promise<void> {
  await redis.hincrby(keys.productViews, productId, 1);
}

export async function viewsOf(productId: string): Promise<number> {
  return Number(await redis.hget(keys.productViews, productId));
}
