import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { stringify } from "yaml";
import { perSecond, range, tenfold, type Row } from "./support/measure.ts";
import { BIN, openStage, TOOLSET } from "./support/stage.ts";

/** What a team has after some weeks. */
const USUAL = {
  rules: 20,
  teams: 5,
  cases: 2,
  threads: 100,
  cards: 20,
  alerts: 5,
  turns: 20,
  incidents: 3,
  memories: 4,
  characters: 1000,
};

/** Another config, which has the same rules in teams' files, and cases for the usual one. */
function writeFiles(folder: string, times: number, rules: object[]): void {
  const write = (name: string, content: unknown) =>
    writeFileSync(join(folder, name), stringify(content, { aliasDuplicateObjects: false }));
  mkdirSync(join(folder, "teams"));
  write("teams.yml", { approvers: ["U0ALICE"], toolsets: { bench: TOOLSET }, include: ["teams/*.yml"] });
  const teams = USUAL.teams * times;
  for (let team = 0; team < teams; team++)
    write(`teams/${team}.yml`, {
      agents: { [`team${team}`]: { toolsets: ["bench"], channels: [`C0TEAM${team}`] } },
      rules: rules.filter((_, index) => index % teams === team),
    });
  write(
    "countersign.test.yml",
    range(USUAL.cases * times, (index) => ({
      say: `please write key-${index}`,
      cards: "approve",
      expect: { calls: [{ tool: "bench.write" }], says: "the answer" },
    })),
  );
}

async function workedIn(times: number) {
  const rules = range(USUAL.rules * times, (index) => ({
    tools: ["bench.*"],
    when: { key: { matches: `^other-${index}/` } },
  }));
  const agents = { helper: { toolsets: ["bench"], channels: ["*"], dm: true, alerts: ["C0ALERTS"] } };
  const stage = await openStage("Countersign", { config: { rules, agents } });
  await perSecond(USUAL.threads * times, 50, () => stage.ask("read"));
  await perSecond(USUAL.cards * times, 10, () => stage.ask("write"));
  const { message: card } = await stage.ask("write");
  for (let kind = 0; kind < USUAL.alerts * times; kind++) {
    const attachments = [{ title: `[FIRING:1] Kind${kind}`, text: `• alertname: Kind${kind}` }];
    await stage.slack.postAsApp({ botId: "B0ALERTS", channel: "C0ALERTS", attachments });
  }
  const { thread } = await stage.ask("read");
  await perSecond(USUAL.turns * times, 1, () => stage.ask("read", thread));
  await stage.tell("incident declare sev3 Long fault", /./, thread);
  await perSecond(USUAL.incidents * times, 1, (index) =>
    stage.tell(`incident declare sev3 Fault ${index}`, /./),
  );
  await perSecond(USUAL.memories * times, 1, (index) =>
    stage.tell(`remember that I own service ${index}`, /./),
  );
  writeFiles(stage.folder, times, rules);
  return { ...stage, thread, card, text: "word ".repeat((USUAL.characters * times) / 5) };
}

type Installation = Awaited<ReturnType<typeof workedIn>>;

function countersign({ folder, env }: Installation, args: string[], input = "") {
  const running = promisify(execFile)(process.execPath, [BIN, ...args], { cwd: folder, env, maxBuffer: 1e9 });
  running.child.stdin.end(input);
  return running;
}

/** Resolves once a view is drawn. */
function viewAfter({ slack }: Installation, open: () => Promise<unknown>): Promise<void> {
  return new Promise((resolve, reject) => {
    slack.on("change", function drawn({ kind }) {
      if (kind === "view") resolve(void slack.off("change", drawn));
    });
    open().catch(reject);
  });
}

async function openDetails(installation: Installation): Promise<void> {
  const { slack, card: message } = installation;
  await viewAfter(installation, () => slack.click({ user: "U0ALICE", message, label: "Details" }));
  await slack.closeModal("U0ALICE");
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
    "audit report",
    "rules diff",
    "tools --config teams.yml",
    "test",
    "forget U0BOB",
  ];
  const rows = [
    ...(await tenfold(both, 11, {
      "`@bot help`": ({ tell }) => tell("help", /run TOOLSET/),
      "`@bot tools`": ({ tell }) => tell("tools", /bench\.read/),
      "`@bot run`": ({ tell, text }) => tell(`run bench.read key="${text}"`, /bench\.read/),
      "`@bot grants`": ({ tell }) => tell("grants", /grant/i),
      "`@bot usage`": ({ tell }) => tell("usage", /Tokens/),
      "`@bot memories`": ({ tell }) => tell("memories", /I own service/),
      "`@bot incident list`": ({ tell }) => tell("incident list", /Fault/),
      "`@bot incident timeline`, with its postmortem draft": ({ tell, thread }) =>
        tell("incident timeline", /\.md/, thread),
      "`@bot handoff`": ({ tell }) => tell("handoff", /Firing now[^]*Kind/),
      "App Home": (each) => viewAfter(each, () => each.slack.openHome("U0ALICE")),
      Details: openDetails,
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
