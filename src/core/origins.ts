import { z } from "zod";

/** Who or what put some text into a conversation. */
export const Source = z.object({
  /** `person` is anyone but the requester. `quote` is a forward, an email, or a post by an app or an outsider. */
  kind: z.enum(["requester", "instruction", "tool", "memory", "alert", "person", "file", "quote"]),
  name: z.string().optional(),
  /** Outsiders can write it. */
  untrusted: z.boolean().optional(),
});
export type Source = z.infer<typeof Source>;

/** Where one identifying value of a call came from. */
const Origin = z.object({
  /** The top-level argument that holds it. */
  argument: z.string(),
  value: z.string(),
  /** The most reliable first. With none, nobody supplied it. */
  sources: z.array(Source),
});
export type Origin = z.infer<typeof Origin>;

/** What a thread's log says of one call. */
export const Origins = z.object({
  /** For each argument that a rule demands origins of, and each of its values: `requester` and the tools that supplied it. */
  demanded: z.record(z.string(), z.array(z.array(z.string()))),
  /** The rest is set only for a call that a model chose. */
  values: z.array(Origin).optional(),
  /** How many values were over the limit, and so not looked for. */
  untraced: z.number().optional(),
  /** Images and PDFs, which a model can read and code cannot. */
  unread: z.array(Source).optional(),
  /** The untrusted text that the conversation holds, and when the last of it came. */
  untrusted: z.object({ sources: z.array(Source), at: z.number() }).optional(),
  /** The requester typed every argument. */
  typed: z.boolean().optional(),
  /** It sends the model's own text to an `untrusted` tool, and the conversation holds a file or another toolset's results. */
  outbound: z.boolean().optional(),
});
export type Origins = z.infer<typeof Origins>;

/** Whether an approver should look twice: no source that the requester or the config stands behind has the value. */
export function isOdd({ sources }: Pick<Origin, "sources">): boolean {
  return sources.every(({ kind, untrusted }) => untrusted || kind === "person");
}

/** When the last untrusted text came that may have steered a write. Permission from before then does not cover it. */
export function steeredSince(origins: Origins | undefined): number | undefined {
  return origins?.typed ? undefined : origins?.untrusted?.at;
}
