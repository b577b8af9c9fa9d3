import { window } from 'vscode';
import { inert } from '../../server/src/lsp/markdown';

export function notifyError(error: unknown): void {
  void window.showErrorMessage(inert(error instanceof Error ? error.message : String(error)));
}
