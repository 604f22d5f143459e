import { chromium, type Page } from "playwright-core";
import { CHROMIUM } from "../test/support/scratch.ts";
import { perSecond, tenfold, type Row } from "./support/measure.ts";
import { openStage } from "./support/stage.ts";

/** What an hour of trying things leaves. */
const USUAL = { threads: 20, cards: 5, turns: 10 };

export async function run(): Promise<Row[]> {
  if (!CHROMIUM) throw new Error("This suite needs Chromium on the PATH.");
  const browser = await chromium.launch({ executablePath: CHROMIUM });

  async function playedIn(times: number) {
    const stage = await openStage("Countersign");
    await perSecond(USUAL.threads * times, 10, () => stage.ask("read"));
    await perSecond(USUAL.cards * times, 10, () => stage.ask("write"));
    const { thread } = await stage.turn("write");
    await perSecond(USUAL.turns * times, 1, () => stage.turn("write", thread));
    return { ...stage, thread, page: await browser.newPage() };
  }

  /** Resolves with the first frame that shows the words. */
  const shows = (page: Page, selector: string, words: string) =>
    page.waitForFunction(
      ([where, text]) => document.querySelector(where).textContent.includes(text),
      [selector, words],
    );

  const both = [await playedIn(1), await playedIn(10)] as const;
  let sent = 0;
  const rows = await tenfold([...both], 5, {
    async "App Home"({ page, url }) {
      await page.goto(`${url}&user=U0ALICE&channel=home`);
      await shows(page, "#home", "bench.write");
    },
    async "A channel"({ page, url }) {
      await page.goto(`${url}&user=U0DAN&channel=C0OPS`);
      await shows(page, "#messages", "please write");
    },
    async "A thread of cards"({ page, url, thread }) {
      await page.goto(`${url}&user=U0DAN&channel=C0OPS&thread_ts=${thread}`);
      await shows(page, "#replies", "Here is the answer");
    },
    async "From typing in that thread to the answer"({ page }) {
      const box = page.locator("#thread textarea");
      await box.fill(`@countersign run bench.nothing${++sent}`);
      await box.press("Enter");
      await shows(page, "#replies", `no tool bench.nothing${sent}`);
    },
  });
  await Promise.all([browser.close(), ...both.map((each) => each.close())]);
  return rows;
}
