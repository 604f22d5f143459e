import type { Config } from "../../app/config/load.ts";
import { lineOf, type Finding } from "../findings.ts";
import { withToolbox } from "../with-toolbox.ts";
import { Checks } from "./checks.ts";
import { checkModels } from "./models.ts";
import { reportOf } from "./report.ts";
import { checkSlack } from "./slack.ts";

/** In milliseconds. Slack last repeats an event after six minutes, by when a socket of the test's own has closed. */
const WAITS = { check: 60_000, event: 6000, person: 180_000 };

interface LiveOptions {
  channel?: string;
  unattended?: boolean;
  /** What `doctor` found without `--live`. */
  ordinary: Finding[];
  say: (text: string) => void;
  waits?: typeof WAITS;
}

/** Tries the bot's own code against the real Slack and the real models. Returns whether nothing failed. */
export async function checkLive(
  config: Config,
  { waits = WAITS, ...options }: LiveOptions,
): Promise<boolean> {
  const { secrets, env } = config;
  const { say, ordinary, unattended } = options;
  const stopping = new AbortController();
  const stop = (): void => stopping.abort();
  const checks = new Checks(
    ({ mark, subject, detail }) => say(lineOf([mark, subject, detail], secrets)),
    stopping.signal,
    waits.check,
  );
  const failed = (subject: string) => (error: unknown) => {
    if (!stopping.signal.aborted) checks.fail(subject, error);
  };

  say("\nLive checks. Ctrl-C stops them, and cleans up.");
  process.on("SIGINT", stop).on("SIGTERM", stop);
  try {
    await withToolbox(config, (toolbox) =>
      Promise.all([
        checkSlack(checks, config, toolbox, { ...options, waits }).catch(failed("Slack")),
        checkModels(checks, config, toolbox).catch(failed("models")),
      ]),
    ).catch(failed("toolsets"));
  } finally {
    process.off("SIGINT", stop).off("SIGTERM", stop);
  }

  const { aborted } = stopping.signal;
  const notes = [
    env.SLACK_APP_TOKEN ? "Socket Mode" : "HTTP",
    ...(unattended ? ["unattended"] : []),
    ...(aborted ? ["stopped early"] : []),
  ];
  say(`\n${secrets.maskSecretsAndTokens(reportOf(checks.results, ordinary, notes))}`);
  return !aborted && checks.results.every(({ mark }) => mark !== "FAIL");
}
