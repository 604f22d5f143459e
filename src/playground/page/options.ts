export interface PageOptions {
  /** A banner across the top. */
  notice?: string;
  /** "Things to try". One click sends the text as if it were typed, in the channel if one is given. */
  suggestions?: { label: string; text: string; channel?: string }[];
  /** Buttons that act on the world outside Slack, such as restarting the bot. */
  controls?: { label: string; channel?: string; run(): Promise<void> }[];
}
