import { recipe } from './recipe';

export const deleteGradually = recipe({
  id: 'delete-gradually',
  title: 'rename the key away, then empty it in batches',
  suits: ({ command }) => command === 'DEL' || command === 'UNLINK',
  example: {
    helper: { name: 'delete-gradually', imports: ['deleteGradually'] },
    code: (client, key) => `await deleteGradually(${client}, ${key});`,
  },
});
