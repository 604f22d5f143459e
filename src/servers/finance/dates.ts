const DAY_MS = 86_400_000;

/** Days since 1970. Filings use calendar dates with no zone, so whole days are exact. */
const dayOf = (date: string): number => Date.parse(date) / DAY_MS;

const dateOf = (day: number): string => new Date(day * DAY_MS).toISOString().slice(0, 10);

export const addDays = (date: string, days: number): string => dateOf(dayOf(date) + days);

export const daysBetween = (from: string, to: string): number => dayOf(to) - dayOf(from);

export const today = (): string => new Date().toISOString().slice(0, 10);

/** Orders ISO dates, and any other text that sorts by its characters, newest first. */
export const newestFirst = (a: string, b: string): number => (a < b ? 1 : a > b ? -1 : 0);
