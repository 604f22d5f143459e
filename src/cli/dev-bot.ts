import { once } from "node:events";
import { loadConfig } from "../app/config/load.ts";
import type { Environment } from "../app/environment.ts";
import { exitWith } from "./lifetime.ts";
import { runBot } from "./start.ts";

/** What `dev` tells the process in which it runs the bot. */
export interface Orders {
  file: string;
  env: Environment;
  data: string;
}

process.send?.("listening");
const [{ file, env, data }] = (await once(process, "message")) as [Orders];
try {
  await runBot(loadConfig(file, env), data);
  process.send?.("ready");
} catch (error) {
  exitWith(error);
}
