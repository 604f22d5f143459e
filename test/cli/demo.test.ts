import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { CHROMIUM, countersign, FILESYSTEM_SERVER, inRepository, scratchFolder } from "../support/scratch.ts";
import { until } from "../support/team.ts";

test.runIf(CHROMIUM)(
  "in a browser, a card outlives a killed bot and a killed playground, and a click moves the file",
  { timeout: 90_000 },
  async () => {
    const cwd = scratchFolder();
    const documents = join(cwd, ".countersign/documents");
    cpSync(inRepository("examples/demo/documents"), documents, { recursive: true });
    const config = readFileSync(inRepository("examples/demo/countersign.yml"), "utf8");
    writeFileSync(
      join(cwd, "countersign.yml"),
      config
        .replace("command: npx", "command: node")
        .replace('-y, "@modelcontextprotocol/server-filesystem"', FILESYSTEM_SERVER),
    );
    async function dev(PORT) {
      const running = countersign(["dev"], { cwd, env: { PORT } });
      onTestFinished(() => running.kill("SIGTERM"));
      return { running, url: await until(() => /Open (\S+)/.exec(running.said.stdout)?.[1]) };
    }
    const [{ running, url }, browser] = await Promise.all([
      dev("0"),
      chromium.launch({ executablePath: CHROMIUM }),
    ]);
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const press = (name) => page.getByRole("button", { name }).first().click();
    const replies = page.getByRole("log", { name: "Replies" });

    await page.goto(url);
    await page.getByText("the tools are real").waitFor();
    await press("See the folder");
    await replies.getByText("[FILE] invoice-1042.txt").waitFor();
    await press("File an invoice");
    await replies.getByText("Approval needed").waitFor();

    await press("Kill and restart the bot");
    await page.getByText("Bot connected").waitFor({ state: "hidden" });
    await page.getByText("Bot connected").waitFor();
    await running.kill();
    await dev(new URL(url).port);
    await page.getByText("Bot connected").waitFor();
    expect(existsSync(join(documents, "invoice-1042.txt"))).toBe(true);

    await replies.getByRole("button", { name: "Approve", exact: true }).click();
    await replies.getByText("Successfully moved").waitFor();
    await replies.getByText("Done:").waitFor();
    expect(existsSync(join(documents, "invoices/invoice-1042.txt"))).toBe(true);
  },
);
