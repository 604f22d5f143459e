export interface PageOptions {
  /** A banner across the top. */
  notice?: string;
  /** "Things to try". One click sends the text as if it were typed, in the channel if one is given. */
  suggestions?: { label: string; text: string; channel?: string }[];
  /** Buttons that act on the world outside Slack, such as restarting the bot. `note` is shown on a press. */
  controls?: { label: string; channel?: string; note?: string; run(): Promise<void> }[];
}
