import { cpSync, existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { dev } from "../../src/cli/dev.ts";
import { exitWith } from "../../src/cli/lifetime.ts";

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

// The bot really moves files, so it gets a copy that git ignores.
const copy = here(".countersign/documents");
if (!existsSync(copy)) cpSync(here("documents"), copy, { recursive: true });

await dev({ config: here("countersign.yml") }).catch(exitWith);
