import { cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test, vi } from "vitest";
import { CHROMIUM, FILESYSTEM_SERVER, inRepository, launch, scratchFolder } from "../support/scratch.ts";
import { startStandIn } from "../support/stand-in.ts";

/** Starting three processes and a browser takes many times longer on a busy machine. */
const PATIENCE_MS = 90_000;

/** A copy of the demo, so that its data stays out of the repository. */
function copyDemo() {
  const root = scratchFolder();
  const demo = join(root, "examples/demo");
  cpSync(inRepository("examples/demo"), demo, {
    recursive: true,
    filter: (path) => !/\.countersign|\.env$/.test(path),
  });
  for (const name of ["src", "node_modules", "package.json", "examples/refunds-desk"])
    symlinkSync(inRepository(name), join(root, name));
  const config = join(demo, "countersign.yml");
  writeFileSync(
    config,
    readFileSync(config, "utf8")
      .replace("command: npx", "command: node")
      .replace('-y, "@modelcontextprotocol/server-filesystem"', FILESYSTEM_SERVER),
  );
  return demo;
}

test.runIf(CHROMIUM)(
  "in a browser, a card outlives a killed bot and a killed playground, and a bad release is rolled back",
  { timeout: 4 * PATIENCE_MS },
  async () => {
    const cwd = copyDemo();
    const documents = join(cwd, ".countersign/documents");
    const sec = await startStandIn(() => [404, {}]);
    async function demo(PORT) {
      const running = launch(["--import", "tsx", "run.ts"], { cwd, env: { PORT, EDGAR_BASE_URL: sec.url } });
      onTestFinished(() => running.kill("SIGTERM"));
      const isUp = () => /Open \S+\s/.test(running.said.stdout);
      await vi.waitUntil(() => isUp() || !running.running(), { timeout: PATIENCE_MS });
      expect(running.said.stdout, running.said.stderr).toContain("Open ");
      return { running, url: /Open (\S+)/.exec(running.said.stdout)[1] };
    }
    const [{ running, url }, browser] = await Promise.all([
      demo("0"),
      chromium.launch({ executablePath: CHROMIUM, timeout: PATIENCE_MS }),
    ]);
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    page.setDefaultTimeout(PATIENCE_MS);
    const press = (name) => page.getByRole("button", { name }).first().click();
    const replies = page.getByRole("log", { name: "Replies" });
    const approve = () => replies.getByRole("button", { name: "Approve", exact: true }).click();

    await page.goto(url);
    await page.getByText("the tools are real").waitFor();
    await press("See the folder");
    await replies.getByText("[FILE] invoice-1042.txt").waitFor();
    await press("File an invoice");
    await replies.getByText("Approval needed").waitFor();

    // Watching starts before the press, as the bot may be back before a slow page has been asked.
    await page.getByText("Bot connected").waitFor();
    await Promise.all([
      page.getByText("Bot connected").waitFor({ state: "hidden" }),
      press("Kill and restart the bot"),
    ]);
    await page.getByText("Bot connected").waitFor();
    await running.kill();
    await page.getByText("Reconnecting…").waitFor();
    await demo(new URL(url).port);
    await page.getByText("Bot connected").waitFor();
    expect(existsSync(join(documents, "invoice-1042.txt"))).toBe(true);

    await approve();
    await replies.getByText("Successfully moved").waitFor();
    await replies.getByText("Done:").waitFor();
    expect(existsSync(join(documents, "invoices/invoice-1042.txt"))).toBe(true);

    await press("A made-up company's results");
    await replies
      .getByText(/revenue/i)
      .first()
      .waitFor();
    expect(sec.requests).toEqual([]);

    await press("Ship a bad release");
    await replies.getByText("Use the new price table").waitFor();
    await approve();
    await replies.getByText("checkout has recovered").waitFor();
  },
);
