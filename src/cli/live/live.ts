import type { Config } from "../../app/config/load.ts";
import { lineOf, type Finding } from "../findings.ts";
import { interruptibly } from "../lifetime.ts";
import { withToolbox } from "../with-toolbox.ts";
import { Checks } from "./checks.ts";
import { checkModels } from "./models.ts";
import { reportOf } from "./report.ts";
import { checkSlack, type SlackOptions } from "./slack.ts";

/** In milliseconds. Slack last repeats an event after six minutes, by when a socket of the test's own has closed. */
const WAITS = { check: 60_000, event: 6000, person: 180_000 };

interface LiveOptions extends Omit<SlackOptions, "waits"> {
  /** What `doctor` found without `--live`. */
  ordinary: Finding[];
  waits?: typeof WAITS;
}

/** Tries the bot's own code against the real Slack and the real models. Returns whether nothing failed. */
export function checkLive(config: Config, { waits = WAITS, ...options }: LiveOptions): Promise<boolean> {
  const { secrets, env } = config;
  const { say, ordinary, unattended } = options;
  return interruptibly(async (stopped) => {
    const checks = new Checks((finding) => say(lineOf(finding, secrets)), stopped, waits.check);
    const failed = (subject: string) => (error: unknown) => {
      if (!stopped.aborted) checks.fail(subject, error);
    };

    say("\nLive checks. Ctrl-C stops them, and cleans up.");
    await withToolbox(config, (toolbox) =>
      Promise.all([
        checkSlack(checks, config, toolbox, { ...options, waits }).catch(failed("Slack")),
        checkModels(checks, config, toolbox).catch(failed("models")),
      ]),
    ).catch(failed("toolsets"));

    const notes = [
      env.SLACK_APP_TOKEN ? "Socket Mode" : "HTTP",
      ...(unattended ? ["unattended"] : []),
      ...(stopped.aborted ? ["stopped early"] : []),
    ];
    say(`\n${secrets.maskSecretsAndTokens(reportOf(checks.results, ordinary, notes))}`);
    return !stopped.aborted && checks.results.every(([mark]) => mark !== "FAIL");
  });
}
