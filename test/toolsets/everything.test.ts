import { expect, test } from "vitest";
import { call, lastHeard, say } from "../support/gemini-stand-in.ts";
import { inRepository } from "../support/scratch.ts";
import { DAN, startTeam, textOf, until } from "../support/team.ts";

const args = [inRepository("node_modules/@modelcontextprotocol/server-everything/dist/index.js")];

function start(more, script?) {
  const all = { command: process.execPath, args, tools: ["*"], read_only: ["*"], ...more };
  return startTeam({ config: { toolsets: { all } }, script });
}

test("the reference server's results, resources, progress and questions work from Slack", async () => {
  const resources = ["demo://resource/dynamic/*", "demo://resource/static/document/features.md"];
  const team = await start({ resources, timeout: "1s" }, [call("all.get-tiny-image"), say("A logo.")]);
  const run = (rest) => team.answerTo(`run all.${rest}`);

  expect(await run("echo message=hi")).toContain("Echo: hi");
  expect(await run("get-structured-content location=Chicago")).toContain("temperature");
  expect(await run("get-resource-reference resourceId=0")).toContain("failed");
  expect(await run("get-resource-links count=2")).toContain("demo://resource/dynamic/text/2]");
  expect(await run("trigger-sampling-request prompt=hi")).not.toContain("sampling result");
  await team.answerTo("show me the image");
  expect(lastHeard(team.model.requests[1])).toContain("[file get-tiny-image-1.png, image/png]");
  expect(JSON.stringify(team.model.requests[1])).toContain("iVBORw0KGgo");

  const listed = await run("list_resources");
  expect(listed).toMatch(/features\.md[^]*dynamic\/text\/\{resourceId\}/);
  expect(listed).not.toContain("architecture.md");
  expect(await run("read_resource uri=demo://resource/dynamic/text/7")).toContain("Resource 7");
  expect(await run("read_resource uri=demo://resource/dynamic/blob/7")).toContain("[file read_resource-1.");
  for (const path of ["static", "dynamic/../static", "dynamic/%2E%2e/static"])
    expect(await run(`read_resource uri=demo://resource/${path}/document/architecture.md`)).toContain(
      "Only resources that match",
    );

  // The form stays open while the long call runs, and both outlast the time-out.
  const asking = await team.ask("run all.trigger-elicitation-request");
  const message = await team.said(asking, /Please provide inputs/);
  const long = await team.ask("run all.trigger-long-running-operation duration=1.5 steps=10");
  await team.said(long, /operation completed/);
  expect(JSON.stringify(team.slack.calls)).toMatch(/\d of 10/);
  await team.slack.click({ user: DAN, message, label: "Answer…" });
  await until(() => team.slack.modal(DAN));
  expect(await team.slack.submit({ user: DAN, values: { name: "Dan", integer: "500" } })).toHaveProperty(
    "errors",
  );
  await team.slack.submit({ user: DAN, values: { name: "Dan", integer: "7" } });
  await team.said(asking, /Name: Dan[^]*Integer: 7/);

  const linking = await team.ask("run all.trigger-url-elicitation url=https://pay.example/1 errorPath=true");
  for (const pattern of [/prerequisite/, /pay\.example/]) {
    const link = await until(() =>
      team.slack.messages(team.slack.dm(DAN)).find((each) => pattern.test(textOf(each))),
    );
    await team.slack.click({ user: DAN, message: link, label: "Continue…" });
    await until(() => team.slack.modal(DAN));
    await team.slack.submit({ user: DAN });
  }
  await team.said(linking, /completed the URL elicitation/);
});

test("its prompts are commands, and its sampling keeps to a budget", async () => {
  const script = [say("It is sunny."), say("Sampled words."), say("word ".repeat(100))];
  const team = await start(
    { prompts: ["args-*"], sampling: { tokens_per_day: 2000, max_tokens: 20 } },
    script,
  );
  expect(await team.answerTo("prompts")).toContain("prompt all.args-prompt city=TEXT [state=TEXT]");
  expect(await team.answerTo("prompt all.simple-prompt")).toContain("There is no prompt");
  expect(await team.answerTo("prompt all.args-prompt")).toMatch(/city.? is missing/);
  expect(await team.answerTo("Prompt ALL.args-prompt city=“New York”")).toMatch(
    /weather in New York[^]*It is sunny/,
  );
  expect(JSON.stringify(team.model.requests[0].contents)).toMatch(/<data [^<]*weather in New York/);

  const sample = (prompt) => team.answerTo(`run all.trigger-sampling-request prompt=${prompt}`);
  expect(await sample("hi")).toContain("Sampled words.");
  expect(team.model.requests[1].tools).toBeUndefined();
  expect(team.model.requests[1].contents).toHaveLength(1);
  expect(await sample("more")).toMatch(/maxTokens[^]*"(?:word ){16}"/);
  expect(await sample("x".repeat(8000))).toContain("2000 tokens a day");
  expect(team.model.requests).toHaveLength(3);
});
