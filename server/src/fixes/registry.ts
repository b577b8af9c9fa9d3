import type { Fix } from './fix';

export const FIXES: readonly Fix[] = [];
