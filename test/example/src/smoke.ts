// Calls every route and prints the answers. On freshly seeded data they are always the same.
import { app } from './app.js';
import { redis } from './redis.js';

const REQUESTS: [method: string, path: string, body?: object][] = [
  ['GET', '/'],
  ['PUT', '/admin/settings', { currency: 'GBP' }],
  ['PUT', '/admin/products', { id: 'p7', name: 'Teapot', cents: 1800 }],
  ['GET', '/products/p7'],
  ['PUT', '/customers/c1', { name: 'Customer 1', city: 'Porto' }],
  ['POST', '/customers/c1/cart/p7'],
  ['POST', '/customers/c1/orders'],
  ['POST', '/admin/packing'],
  ['GET', '/admin/visits'],
  ['POST', '/admin/seasons'],
  ['GET', '/products/p7'],
  ['GET', '/'],
];

for (const [method, path, body] of REQUESTS) {
  const response = await app.request(path, { method, body: body && JSON.stringify(body) });
  console.log(method, path, response.status, await response.text());
  if (!response.ok) process.exitCode = 1;
}
await redis.quit();
