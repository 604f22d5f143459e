import { z } from "zod";
import { isExposed } from "../../core/addresses.ts";
import { isObject } from "../../core/json.ts";
import type { Budget } from "../../planners/agent/budget.ts";
import { duration, flag, section, text, wholeNumber, word } from "../config-values.ts";
import { defineConfig, type SettingsOf } from "../feature-config.ts";

const TOKENS = "Write a number of tokens, such as 50000, 200k or 1.5M.";
const TEMPERATURE = "Write a number from 0 to 2.";

const tokens = z.preprocess(
  (value) => {
    const [, amount, unit = ""] =
      /^(\d+(?:\.\d+)?)([km])?$/.exec(
        String(value)
          .toLowerCase()
          .replace(/[\s,_]/g, ""),
      ) ?? [];
    return amount && Math.round(Number(amount) * ({ k: 1e3, m: 1e6 }[unit] ?? 1));
  },
  z.number(TOKENS).min(1, TOKENS),
);

const endpoint = {
  name: z.string("Name a model, such as gemini-flash-latest.").trim().min(1),
  url: z
    .url({ protocol: /^https?$/, error: "Write the endpoint's address, such as http://localhost:11434/v1." })
    .optional(),
  api: word("chat", "responses", "anthropic").optional(),
  api_key: text.transform((key) => key.trim()).optional(),
  headers: z.record(z.string(), text).optional(),
  allow_http: flag.optional(),
  max_output_tokens: tokens.optional(),
  thinking: word("low", "medium", "high", "xhigh").optional(),
  temperature: z.coerce
    .number<number | string>(TEMPERATURE)
    .min(0, TEMPERATURE)
    .max(2, TEMPERATURE)
    .optional(),
  timeout: duration.prefault("2m"),
};

export type Endpoint = z.output<z.ZodObject<typeof endpoint>>;

/** Whose model this is, if it has no `url`. */
export function vendorOf({ name, api }: Pick<Endpoint, "name" | "api">): "anthropic" | "openai" | "google" {
  if (api) return api === "anthropic" ? api : "openai";
  if (/^claude-/i.test(name)) return "anthropic";
  return /^(?:gpt-|o\d)/i.test(name) ? "openai" : "google";
}

function checkEndpoint(given: Endpoint, context: z.RefinementCtx): void {
  const refuse = (key: string, message: string): void =>
    context.addIssue({ code: "custom", path: [key], message });
  if (!given.url) {
    for (const key of ["api_key", "headers", "allow_http"] as const) {
      if (given[key] !== undefined && vendorOf(given) === "google")
        refuse(key, "This goes with `url`. Gemini's key comes from GOOGLE_API_KEY.");
    }
  } else if (URL.canParse(given.url) && isExposed(new URL(given.url)) && !given.allow_http) {
    refuse(
      "url",
      "Plain http to another host sends conversations and the key unencrypted. Use https, or set `allow_http: true`.",
    );
  }
}

/** A model's name alone stands for a model with no other settings. */
const named = (value: unknown): unknown => (isObject(value) ? value : { name: value });

const model = z.preprocess(
  named,
  section({
    ...endpoint,
    fallback: z.preprocess(named, section(endpoint).superRefine(checkEndpoint)).optional(),
    summarise_after: tokens.optional(),
    search_tools_above: wholeNumber.default(100),
  }).superRefine(checkEndpoint),
);

const budget = section({ per_run: tokens.optional(), per_day: tokens.optional() });

const PRICE = "Write the price of a million tokens, such as 0.30.";
const perMillion = z.number(PRICE).min(0, PRICE);
const prices = z.record(
  z.string(),
  section({ input: perMillion, cached: perMillion.optional(), output: perMillion }),
);
const currency = z
  .string()
  .trim()
  .toUpperCase()
  .regex(/^[A-Z]{3}$/, "Write a currency's code, such as USD.");

export const agentConfig = defineConfig({
  top: {
    model: model.prefault("gemini-flash-latest"),
    budget: budget.optional(),
    prices: prices.default({}),
    currency: currency.default("USD"),
  },
  agent: { model: model.optional(), budget: budget.optional(), max_tool_calls: wholeNumber.optional() },
});

export type AgentSettings = SettingsOf<typeof agentConfig>;

/** In tokens: about 20 calls with a conversation as long as it gets before it is summarised. */
const RUN_BUDGET = 2_000_000;

export function budgetOf(settings: AgentSettings, agent: string): Budget {
  const { per_run: perRun = RUN_BUDGET, per_day: perDay } = {
    ...settings.budget,
    ...settings.agents[agent]?.budget,
  };
  return { perRun, perDay };
}
