import { z } from "zod";
import { Json, JsonObject } from "./json.ts";
import { Origins } from "./origins.ts";

/** What a preview gave. The gate keeps only the values that rules test, by their paths. */
const PreviewFact = z.object({
  tool: z.string(),
  /** Left out, it stands for every preview by this tool. */
  args: JsonObject.optional(),
  /** Left out, the preview failed. */
  result: Json.optional(),
});
export type PreviewFact = z.infer<typeof PreviewFact>;

/** The facts that only a call's run can supply. An approval keeps them, so that it can be judged again without the run. */
export const Circumstances = z.object({
  previews: z.array(PreviewFact).optional(),
  /** The reason or ticket number that the requester gave. */
  justification: z.string().optional(),
  /** How many writes the model has made in this request without asking. Left out, no model made this call. */
  unasked: z.number().optional(),
  /** People turned down a call of this tool earlier in the request. */
  denied: z.boolean().optional(),
  origins: Origins.optional(),
});
export type Circumstances = z.infer<typeof Circumstances>;

/** All that the policy is told about one call. It is plain JSON. A total, preview or origin that is missing never allows. */
export interface Facts extends Circumstances {
  tool: string;
  readOnly: boolean;
  /** Valid, and with the schema's defaults filled in. */
  args: JsonObject;
  agent: string;
  channel: string;
  /** Every name that the requester goes by: its own first, then its kind and its groups. */
  requester: string[];
  /** The same for each person who edited the call. */
  editors?: string[][];
  /** The person who answers for the requester, if there is one. */
  person?: string;
  /** Epoch milliseconds. */
  at: number;
  /** By name, what each total stood at before this call, as a decimal. */
  totals?: Record<string, string | number>;
}
