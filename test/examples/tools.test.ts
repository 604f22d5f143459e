import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, lastHeard, say, use } from "../support/gemini-stand-in.ts";
import { inRepository, launch } from "../support/scratch.ts";
import { ALICE, CAROL } from "../support/team.ts";
import { startExample } from "./start-example.ts";

test("the document organiser reads at once, and files a contract only when Carol agrees", async () => {
  const script = [
    call("files.read_text_file", { path: "inbox/scan-002.txt" }),
    call("files.move_file", { source: "inbox/scan-002.txt", destination: "contracts/cleaning.txt" }),
    say("Filed."),
  ];
  const team = await startExample("document-organiser", { script });
  const contracts = () => readdirSync(join(team.folder, "documents/contracts"));
  const card = await team.card(await team.ask("Tidy the inbox."));
  expect(lastHeard(team.model.requests[1])).toContain("Cleaning contract");
  await team.click(ALICE, card, "Approve");
  expect(contracts()).not.toContain("cleaning.txt");
  await team.click(CAROL, card, "Approve");
  expect(contracts()).toContain("cleaning.txt");

  const rename = await team.card(await team.ask("run files.move_file source=contracts destination=old"));
  await team.click(ALICE, rename, "Approve");
  expect(contracts()).toContain("cleaning.txt");
});

test("the docs assistant reads with its own tool, and cannot complete a task", async () => {
  const script = [call("docs.read_page", { page: "deploying" }), say("Run make deploy.")];
  const team = await startExample("docs-assistant", { script });
  expect(await team.answerTo("How do I deploy?")).toContain("Run make deploy.");
  expect(lastHeard(team.model.requests[1])).toContain("Nobody deploys on Fridays");
  expect(JSON.stringify(team.model.requests[0].tools)).toMatch(/^(?!.*complete_task).*add_task/);
  expect(await team.answerTo("run tasks.complete_task id=1")).toMatch(/no tool/);
});

test("three servers are used in one turn", async () => {
  const parts = [
    use("files.read_text_file", { path: "route.txt" }),
    use("utils.calculate", { expression: "0.1 + 0.2" }),
    use("echo.echo", { message: "hello" }),
  ];
  const team = await startExample("three-servers", { script: [{ parts }, say("All three.")] });
  expect(await team.answerTo("Read route.txt, work out 0.1 + 0.2, and echo hello.")).toContain("All three.");
  expect(lastHeard(team.model.requests[1])).toMatch(/42 kilometres[^]*0\.3[^]*Echo: hello/);
});

test("the unit converter is served to another client", async () => {
  const { stdout } = await launch([inRepository("examples/unit-converter/client.js"), "42", "km", "miles"])
    .ended;
  expect(stdout).toMatch(/^Tools: convert_units\n.*26\.097/);
});
