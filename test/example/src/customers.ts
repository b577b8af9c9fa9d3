import { keys } from './keys.js';
import { redis } from './redis.js';

const CART_SECONDS = 7 * 24 * 3600;

export async function saveCustomer(customerId: string, name: string, city: string): Promise<void> {
  await redis.hset(keys.customer(customerId), { name, city });
}

export async function loadCustomer(customerId: string): Promise<Record<string, string>> {
  return redis.hgetall(keys.customer(customerId));
}

export async function addToCart(customerId: string, productId: string): Promise<void> {
  await redis.hincrby(keys.cart(customerId), productId, 1);
  await redis.expire(keys.cart(customerId), CART_SECONDS);
}

export async function loadCart(customerId: string): Promise<Record<string, string>> {
  return redis.hgetall(keys.cart(customerId));
}
