import { recipe } from './recipe';

export const splitStock = recipe({
  id: 'split-stock',
  title: 'split a stock counter into buckets',
  suits: ({ command }) => command === 'DECR' || command === 'DECRBY',
  example: {
    helper: { name: 'split-stock', imports: ['addStock', 'stockLeft', 'takeStock'] },
    code: (client, key) => `await addStock(${client}, ${key}, 1000);
const sold = await takeStock(${client}, ${key});
const left = await stockLeft(${client}, ${key});`,
  },
});
