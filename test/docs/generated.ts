import { RULES, configJsonSchema } from '../../server/src/engine/catalogue';

function ruleTable(): string {
  const rows = RULES.map(({ id, summary }) => `| [${id}](${id}.md) | ${summary} |`);
  return `<!-- Written by \`npm run generate\`. -->

# Rules

| Rule | Flags |
|---|---|
${rows.join('\n')}

A finding's severity follows [its evidence](../evidence.md).
[Configuration](../configuration.md) shows how to change it, or suppress the finding.

Timings on these pages were taken over loopback on two shared cores, with Redis 6.2 and 8.8 and Valkey 9.1.
They are good to a factor of two or three.
`;
}

/** What each generated file should hold, by its path from the repository's root. */
export async function generatedFiles(): Promise<Record<string, string>> {
  return {
    'docs/rules/README.md': ruleTable(),
    'server/keyheat.schema.json': `${JSON.stringify(await configJsonSchema(), null, 2)}\n`,
  };
}
