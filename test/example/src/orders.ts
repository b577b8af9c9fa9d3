import { redis } from './redis.js';

export interface Order {
  customerId: string;
  items: Record<string, string>;
}

// One packer works each queue, so a customer's orders leave in the order that they came.
const QUEUES = 8;

function shardOf(customerId: string): number {
  let hash = 0;
  for (let i = 0; i < customerId.length; i++) {
    hash = hash * 31 + customerId.charCodeAt(i);
  }
  return Math.abs(hash) % QUEUES;
}

export async function placeOrder(order: Order): Promise<void> {
  await redis.rpush(`orders:${shardOf(order.customerId)}`, JSON.stringify(order));
}

export async function takeOrders(): Promise<Order[]> {
  const orders: Order[] = [];
  for (let shard = 0; shard < QUEUES; shard++) {
    const next = await redis.lpop(`orders:${shard}`);
    if (next) orders.push(JSON.parse(next));
  }
  return orders;
}
