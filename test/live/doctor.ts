import { loadConfig } from "../../src/app/config/load.ts";
import { checkLive } from "../../src/cli/live/live.ts";
import { ALICE, buttonsOf, OPS, textOf, until } from "../support/team.ts";

/** Runs the live checks with short waits. `marks` has each check's mark by its name. */
export async function live(team, { env = {}, waits = {}, ...options }: any = {}) {
  const lines: string[] = [];
  const passed = await checkLive(loadConfig(team.file, { ...team.env, ...env }), {
    channel: "ops",
    ordinary: [],
    say: (text) => lines.push(text),
    waits: { check: 30_000, event: 3000, person: 30_000, ...waits },
    ...options,
  });
  const found = lines.flatMap((line) => [...line.matchAll(/^(ok|warn|FAIL) +(.+?): /g)]);
  const marks = Object.fromEntries(found.map(([, mark, subject]) => [subject, mark]));
  const failed = Object.keys(marks).filter((subject) => marks[subject] === "FAIL");
  return { passed, marks, failed: failed.sort(), said: lines.join("\n"), report: lines.at(-1) };
}

/** Waits until the test asks for a person, and gives what they can do. */
export async function asked({ slack }, channel = OPS, user = ALICE) {
  const withButton = (label) => slack.messages(channel).find((each) => buttonsOf(each).includes(label));
  const words = /self-test \d+/.exec(textOf(await until(() => withButton("Open the form"))))[0];
  const click = (label) => slack.click({ user, message: withButton(label), label });
  const person = {
    words,
    inStream: () => click("Press me first"),
    click: () => click("Open the form"),
    form: () => slack.submit({ user }),
    mention: () => slack.type({ user, channel, text: `@countersign ${words}` }),
    command: () => slack.command({ user, channel, text: `\`${words}\`` }),
    async doAll() {
      const acks = [
        await person.inStream(),
        await person.click(),
        await person.form(),
        await person.command(),
      ];
      await person.mention();
      return acks;
    },
  };
  return person;
}
