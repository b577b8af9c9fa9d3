import { keys } from './keys.js';
import { redis } from './redis.js';

export async function mostViewed(count: number): Promise<{ productId: string; views: number }[]> {
  const views = await redis.hgetall(keys.productViews);
  return Object.entries(views)
    .map(([productId, total]) => ({ productId, views: Number(total) }))
    .sort((a, b) => b.views - a.views)
    .slice(0, count);
}

export async function totalVisits(): Promise<number> {
  return Number(await redis.get(keys.visits));
}

export async function startNewSeason(): Promise<void> {
  await redis.del(keys.productViews);
}
