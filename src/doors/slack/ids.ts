import type { IdFormat } from "../../core/directory.ts";

export function isUserId(entry: string): boolean {
  return /^[UW][A-Z0-9]+$/.test(entry);
}

/** A user group of Slack's, by handle or id. */
export function isGroup(entry: string): boolean {
  return /^(?:@|S[A-Z0-9]+$)/.test(entry);
}

export const SLACK_IDS: IdFormat = {
  isUserId,
  isGroup,
  mentionedIn: (text) => text.match(/(?<=@)[UW][A-Z0-9]{3,20}\b/g) ?? [],
};
