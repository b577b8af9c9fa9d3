import { keys } from './keys.js';
import { redis } from './redis.js';

export interface Settings {
  currency: string;
  banner?: string;
}

export async function loadSettings(): Promise<Settings> {
  const stored = await redis.get(keys.settings);
  return stored ? JSON.parse(stored) : { currency: 'EUR' };
}

export async function saveSettings(settings: Settings): Promise<void> {
  await redis.set(keys.settings, JSON.stringify(settings));
}
