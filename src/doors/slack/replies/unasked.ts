import type { Reply } from "../../../core/outlet.ts";
import { describeUnasked } from "../../../core/unasked.ts";
import { code, escape } from "../text/wire.ts";

/** The writes that ran without asking, in Slack's markup. */
export function unaskedText(writes: NonNullable<Reply["unasked"]>): string {
  return describeUnasked(writes, { code, escape });
}
