import { once } from "node:events";
import { Worker } from "node:worker_threads";

const LIMITS = { unpackedBytes: 50_000_000, characters: 5_000_000, heapMb: 256, ms: 30_000 };

const TOO_LARGE =
  "a workbook may unpack to 50 MB and hold 5 million characters at most. Send only the sheets that matter";
const DAMAGED =
  "it is damaged or has a password. Save it again as an Excel Workbook (.xlsx) with no password";

/** Workbooks are read one at a time, so that many take no more memory than one. */
let previous: Promise<unknown> = Promise.resolve();

/** Every sheet of an .xlsx file, as CSV. */
export function workbookText(data: Buffer): Promise<string> {
  const text = previous.then(() => readInWorker(data));
  previous = text.catch(() => {});
  return text;
}

/** A small file can describe a vast grid, so a worker with limits reads it. */
async function readInWorker(data: Buffer): Promise<string> {
  const worker = new Worker(new URL("workbook-worker.js", import.meta.url), {
    workerData: { data, limits: LIMITS },
    resourceLimits: { maxOldGenerationSizeMb: LIMITS.heapMb },
    execArgv: [],
  });
  const [{ text, tooLarge }] = (await once(worker, "message", { signal: AbortSignal.timeout(LIMITS.ms) })
    .catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ERR_WORKER_OUT_OF_MEMORY" && error.code !== "ABORT_ERR") throw error;
      return [{ tooLarge: true }];
    })
    .finally(() => worker.terminate())) as [{ text?: string; tooLarge?: boolean }];
  if (text === undefined) throw new Error(tooLarge ? TOO_LARGE : DAMAGED);
  return text;
}
