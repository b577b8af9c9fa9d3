import { readText } from './read';

/** The text of files on disk, each read once until it is forgotten. */
export class SavedTexts {
  readonly failures = new Map<string, Error>();
  private readonly texts = new Map<string, string | undefined>();

  get isEmpty(): boolean {
    return this.texts.size === 0;
  }

  /** Nothing if the file cannot be read. */
  of(file: string): string | undefined {
    if (!this.texts.has(file)) this.texts.set(file, this.read(file));
    return this.texts.get(file);
  }

  forget(file: string): void {
    this.texts.delete(file);
    this.failures.delete(file);
  }

  forgetFolder(folder: string): void {
    for (const file of this.texts.keys()) if (file.startsWith(`${folder}/`)) this.forget(file);
  }

  private read(file: string): string | undefined {
    try {
      return readText(file);
    } catch (error) {
      return void this.failures.set(file, error as Error);
    }
  }
}
