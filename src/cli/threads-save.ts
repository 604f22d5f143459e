import { Document, isScalar, visit } from "yaml";
import { channelsIn } from "../app/policy.ts";
import { Problem } from "../core/errors.ts";
import { mapText } from "../core/json.ts";
import { caseFrom } from "./cases/from-thread.ts";
import { readThread } from "./threads.ts";
import type { DataOptions } from "./with-bot-data.ts";

/** Prints a thread as a test case, to be added to a test file. */
export async function save(target: string, options: DataOptions): Promise<void> {
  const { config, thread, runs, records, channelIds } = await readThread(target, options);
  const made = caseFrom(thread, runs, records, (id) =>
    channelsIn(config.settings).find((entry) => (channelIds[entry] ?? entry) === id),
  );
  if (!made)
    throw new Problem(
      "no_runs",
      "This thread has no request left. It was turned away, or is past `retention`.",
    );

  const document = new Document([mapText(made, config.secrets.maskSecretsAndTokens)]);
  visit(document, {
    Pair(_role, { key, value }) {
      if (isScalar(key) && key.value === "with") Object.assign(value as object, { flow: true });
    },
  });
  console.log(`\n${document.toString({ lineWidth: 0 }).trimEnd()}`);
  if (new Set(runs.map(({ request }) => request.requester.id)).size > 1)
    console.error("A case has one requester, so what others asked in the thread is left out.");
  console.error(
    "Secrets are masked, but people's words and tools' results are not. Read it before you commit it.",
  );
}
