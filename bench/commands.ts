import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { perSecond, range, tenfold, type Row } from "./support/measure.ts";
import { BIN, openStage } from "./support/stage.ts";

/** What a team has after some weeks. */
const USUAL = { rules: 20, threads: 1000, cards: 20, turns: 20, incidents: 3, memories: 4, characters: 1000 };

async function workedIn(times: number) {
  const rules = range(USUAL.rules * times, (index) => ({
    tools: ["bench.*"],
    when: { key: { matches: `^other-${index}/` } },
  }));
  const agents = { helper: { toolsets: ["bench"], channels: ["*"], dm: true, alerts: ["C0ALERTS"] } };
  const stage = await openStage("Countersign", { config: { rules, agents } });
  await perSecond(USUAL.threads * times, 50, () => stage.ask("read"));
  await perSecond(USUAL.cards * times, 10, () => stage.ask("write"));
  const { thread } = await stage.ask("read");
  await perSecond(USUAL.turns * times, 1, () => stage.ask("read", thread));
  await perSecond(USUAL.incidents * times, 1, (index) =>
    stage.tell(`incident declare sev3 Fault ${index}`, /./),
  );
  await perSecond(USUAL.memories * times, 1, (index) =>
    stage.tell(`remember that I own service ${index}`, /./),
  );
  return { ...stage, thread, text: "word ".repeat((USUAL.characters * times) / 5) };
}

type Installation = Awaited<ReturnType<typeof workedIn>>;

function countersign({ folder, env }: Installation, args: string[], input = "") {
  const running = promisify(execFile)(process.execPath, [BIN, ...args], { cwd: folder, env, maxBuffer: 1e9 });
  running.child.stdin.end(input);
  return running;
}

function openHome({ slack }: Installation): Promise<void> {
  return new Promise((resolve) => {
    slack.on("change", function published({ kind }) {
      if (kind === "view") resolve(void slack.off("change", published));
    });
    void slack.openHome("U0ALICE");
  });
}

export async function run(): Promise<Row[]> {
  const both: [Installation, Installation] = [await workedIn(1), await workedIn(10)];
  const lines = [
    "schema",
    "doctor",
    "tools",
    "rules explain bench.write key=a",
    "audit list",
    "audit export",
    "audit export --format csv",
    "audit verify",
    "forget U0BOB",
  ];
  const rows = [
    ...(await tenfold(both, 31, {
      "`@bot help`": ({ tell }) => tell("help", /run TOOLSET/),
      "`@bot tools`": ({ tell }) => tell("tools", /bench\.read/),
      "`@bot run`": ({ tell, text }) => tell(`run bench.read key="${text}"`, /bench\.read/),
      "`@bot grants`": ({ tell }) => tell("grants", /grant/i),
      "`@bot usage`": ({ tell }) => tell("usage", /Tokens/),
      "`@bot memories`": ({ tell }) => tell("memories", /I own service/),
      "`@bot incident list`": ({ tell }) => tell("incident list", /Fault/),
      "App Home": openHome,
    })),
    ...(await tenfold(both, 3, {
      ...Object.fromEntries(
        lines.map((line) => [`\`${line}\``, (each) => countersign(each, line.split(" "))]),
      ),
      "`threads show`": (each) => countersign(each, ["threads", "show", `slack:C0OPS:${each.thread}`]),
      "`init`": (each) =>
        countersign(each, ["init", "--config", join(each.folder, "new", "countersign.yml")]),
      "`chat`, for one question": (each) => countersign(each, ["chat"], `${each.text}\n`),
      "`mcp utils`, to its exit": (each) => countersign(each, ["mcp", "utils"]),
    })),
  ];
  await Promise.all(both.map((each) => each.close()));
  return rows;
}
