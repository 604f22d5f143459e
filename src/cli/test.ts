import { stripVTControlCharacters } from "node:util";
import { Problem } from "../core/errors.ts";
import { runCallCase } from "./cases/call.ts";
import { checkCase } from "./cases/check.ts";
import { junitReport } from "./cases/junit.ts";
import { findTestFiles, readCases, rejectFlaws, type Written } from "./cases/read.ts";
import { statusOf, textReport, type CaseResult } from "./cases/report.ts";
import type { Plan } from "./cases/run-all.ts";
import type { RunCase } from "./cases/schema.ts";
import { subjectOf } from "./cases/subject.ts";
import type { ConfigOption } from "./lifetime.ts";
import { withCatalogue } from "./with-catalogue.ts";

const MOST_REPEATS = 1000;

interface Options extends ConfigOption {
  repeat: string;
  model?: string[];
  withoutModel?: boolean;
  format: "text" | "junit";
}

/** Checks every case before it runs any. The bot's code is loaded only if a case needs it. */
export async function test(files: string[], options: Options): Promise<void> {
  const plan = planOf(options);
  const cases = findTestFiles(files, options.config).flatMap(readCases);
  const runs = cases.filter((written): written is Written<RunCase> => !("call" in written.given));

  await withCatalogue(
    options.config,
    async (config, catalogue) => {
      const subject = subjectOf(config.settings, catalogue);
      rejectFlaws(cases, ({ given }) => checkCase(subject, given));
      const results: CaseResult[] = [];
      for (const written of cases) {
        if ("call" in written.given)
          results.push({ written, trials: [await runCallCase(subject, written.given)] });
      }
      if (runs.length > 0)
        results.push(...(await (await import("./cases/run-all.ts")).runAll(config, subject, runs, plan)));

      const mask = config.secrets.maskSecretsAndTokens;
      const report = stripVTControlCharacters(mask(textReport(results, subject.policy)));
      if (options.format === "junit") console.error(report);
      console.log(options.format === "junit" ? junitReport(results, mask) : report);
      if (results.some((result) => statusOf(result) === "failed")) process.exitCode = 1;
    },
    { needsModel: runs.length > 0 && !plan.withoutModel },
  );
}

function planOf({ repeat, model = [], withoutModel = false }: Options): Plan {
  if (!/^[1-9]\d*$/.test(repeat) || Number(repeat) > MOST_REPEATS)
    throw new Problem("bad_repeat", `Give --repeat as a whole number from 1 to ${MOST_REPEATS}.`);
  const names = model.flatMap((list) => list.split(",")).map((name) => name.trim());
  return { repeat: Number(repeat), models: [...new Set(names.filter(Boolean))], withoutModel };
}
