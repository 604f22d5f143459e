import { Problem } from "../../core/errors.ts";
import { ModelError, type Model } from "../../core/model.ts";
import { ModelStep, type StepInput, type StepResult } from "./model-step.ts";
import { ToolOffer } from "./tool-offer.ts";

/** After an outage, requests go straight to the fallback for this long, and do not each wait for the same failure. */
const COOLDOWN_MS = 30_000;
const OUTAGES = ["model_unreachable", "model_timeout", "model_busy", "model_quota"];

/** An agent's model, and its fallback if it has one. */
export class ModelWithFallback {
  readonly #primary: Model;
  readonly #offers: { primary: ToolOffer; fallback: ToolOffer };
  #outage: { error: ModelError; until: number } | undefined;

  constructor(model: Model, searchAbove: number) {
    this.#primary = model;
    this.#offers = { primary: new ToolOffer(searchAbove), fallback: new ToolOffer(searchAbove) };
  }

  /** `model` names the one that answered, and `failedModel` the one that should have, if they differ. */
  async step(input: StepInput): Promise<StepResult & { model: string; failedModel?: string }> {
    const { name, fallback } = this.#primary;
    if (fallback && this.#outage && Date.now() < this.#outage.until)
      return this.#fallBack(fallback, this.#outage.error, input);
    try {
      return { ...(await new ModelStep(this.#primary, this.#offers.primary, input).run()), model: name };
    } catch (error) {
      // A prompt that one provider's safety filters blocked is not sent to another provider.
      if (!fallback || !(error instanceof ModelError) || error.code === "model_blocked") throw error;
      input.logger.warn({ model: name, cause: error.code }, "a model failed, so its fallback is asked");
      if (OUTAGES.includes(error.code)) this.#outage = { error, until: Date.now() + COOLDOWN_MS };
      return this.#fallBack(fallback, error, input);
    }
  }

  async #fallBack(
    model: Model,
    failure: ModelError,
    input: StepInput,
  ): ReturnType<ModelWithFallback["step"]> {
    try {
      const result = await new ModelStep(model, this.#offers.fallback, input).run();
      return { ...result, model: model.name, failedModel: this.#primary.name };
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      this.#outage = undefined;
      throw new Problem(error.code, `${failure.message}\n\nThe fallback model failed too. ${error.message}`);
    }
  }
}
