import type { z } from "zod";
import { section, wholeNumber } from "../config-values.ts";

/** The `sampling` key of a toolset. */
export const sampling = section({ tokens_per_day: wholeNumber, max_tokens: wholeNumber.default(1000) });

export type SamplingLimits = z.output<typeof sampling>;
