import { redis } from './redis.js';

export interface Product {
  id: string;
  name: string;
  cents: number;
}

// A product is stored several times, in the hope that a bestseller's reads spread over the cluster.
const COPIES = 4;

const copyKey = (productId: string, copy: number) => `{product:${productId}}:${copy}`;

export async function saveProduct(product: Product): Promise<void> {
  for (let copy = 0; copy < COPIES; copy++) {
    await redis.set(copyKey(product.id, copy), JSON.stringify(product));
  }
}

export async function loadProduct(productId: string): Promise<Product | undefined> {
  const stored = await redis.get(copyKey(productId, Math.floor(Math.random() * COPIES)));
  return stored ? JSON.parse(stored) : undefined;
}
