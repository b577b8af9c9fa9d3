import { createRequire } from 'node:module';
import type { Command } from 'commander';

export function addLsp(program: Command): void {
  program
    .command('lsp')
    .description('run the language server, for editors other than VS Code')
    .requiredOption('--stdio', 'speak the protocol on standard input and output')
    .option('--clientProcessId <pid>', 'exit when this process has gone')
    // The server is the bundle beside this one, and reads both options from `process.argv` itself.
    .action(() => void createRequire(__filename)('./server.js'));
}
