import { cpSync, existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { dev } from "../../src/cli/dev.ts";
import { exitWith } from "../../src/cli/lifetime.ts";
import { startShop } from "./shop/index.ts";

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

// The bot really moves files, so it gets a copy that git ignores.
const copy = here(".countersign/documents");
if (!existsSync(copy)) cpSync(here("documents"), copy, { recursive: true });

const shop = await startShop({
  stateFile: here(".countersign/shop.json"),
});
Object.assign(process.env, shop.env);

const faults = [
  {
    label: "Ship a bad release",
    note: "Checkout starts failing, and its alert fires here in a few seconds.",
    run: () => shop.cause("bad release"),
  },
  {
    label: "Stop the database",
    note: "Postgres dies just after a harmless deploy, and three alerts fire here. Restarting postgres cures it.",
    run: () => shop.cause("dead database"),
  },
  {
    label: "Slow a dependency",
    note: "Payments slows down just after a harmless deploy of checkout, whose alert fires here. Restarting payments cures it.",
    run: () => shop.cause("slow dependency"),
  },
].map((fault) => ({ ...fault, channel: "#alerts" }));
const playground = await dev({ config: here("countersign.yml") }, faults).catch(exitWith);
shop.watch(
  ({ username: name, attachments }) =>
    void playground.slack.postAsApp({ botId: "B0ALERTS", name, channel: "C0ALERTS", attachments }),
);
