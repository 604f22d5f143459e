import { Command, Option } from "commander";

function command(parent: Command, usage: string, description: string): Command {
  return parent
    .command(usage)
    .description(description)
    .option("-c, --config <file>", "the config file", "countersign.yml");
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function withArchives(reader: Command): Command {
  return reader
    .option("--with <archives...>", "also read archives that are not in the config's folder")
    .option("--file <archives...>", "read only these archives, in place of Redis");
}

function withTypes(reader: Command): Command {
  return withFilters(reader)
    .option("--type <types...>", "such as ask, vote, call, result")
    .option("--approval <id>");
}

function withFilters(reader: Command): Command {
  return withArchives(reader)
    .option(
      "--since <time>",
      "from a date or time (UTC unless it says otherwise), or a duration ago such as 24h",
    )
    .option("--until <time>", "up to a date or time, or a duration ago")
    .option("--actor <id>", "who did it")
    .option("--tool <pattern>", "such as files.*")
    .option("--thread <id>");
}

/** Each command's file is loaded only when it runs, so that it does not load the other commands' libraries. */
export function createProgram(): Command {
  const program = new Command("countersign")
    .description(
      "A Slack bot that lets an AI agent use your real systems, with risky calls waiting for approval.",
    )
    .showHelpAfterError();

  command(program, "start", "run the bot")
    .addOption(new Option("--role <role>", "do only one half of the work").choices(["ingress", "worker"]))
    .action(async (options) => (await import("./start.ts")).start(options));

  command(program, "dev", "run the bot in a local playground")
    .option("--port <number>", "the page's port, or 0 for a free one (default: PORT, or 4100)")
    .action(async (options) => {
      await (await import("./dev.ts")).dev(options);
    });

  command(program, "chat", "talk to the bot in the terminal, or pipe lines to it")
    .option("--as <user>", "the user id to speak as (default: the first approver)")
    .action(async (options) => (await import("./chat.ts")).chat(options));

  command(program, "init", "write a config, and show how to create the Slack app")
    .option("--approver <names...>", "look these people up in Slack by name, and make them the approvers")
    .option("--from <file>", "import the servers in a Claude Desktop, Cursor or VS Code MCP file")
    .action(async (options) => (await import("./init.ts")).init(options));

  command(program, "doctor", "check every connection")
    .option("--live [channel]", "also try the bot in Slack (default: an approver's DM), and each model")
    .addOption(
      new Option("--unattended", "leave out the live checks that need a person").implies({ live: true }),
    )
    .action(async (options) => (await import("./doctor.ts")).doctor(options));

  command(program, "tools", "list what each agent sees")
    .option("--save", "write their definitions to a file, so that `test` and `rules` need no servers")
    .action(async (options) => (await import("./tools.ts")).tools(options));

  command(program, "test [files...]", "check the rules and the agents against cases, calling no real tool")
    .option("--repeat <count>", "run each `say` and `alert` case this often", "1")
    .option("--model <name>", "use this model; give it again to compare models", collect)
    .addOption(
      new Option("--without-model", "ask no model, and skip the cases that need one").conflicts("model"),
    )
    .addOption(new Option("--format <format>").choices(["text", "junit"]).default("text"))
    .action(async (files, options) => (await import("./test.ts")).test(files, options));

  const rules = program.command("rules").description("inspect the rules");

  withFilters(
    command(rules, "diff", "judge the audited calls again under this config, and list what differs"),
  )
    .option("-n, --limit <count>", "how many calls to show of each difference", "5")
    .option("--dev", "use the playground's record")
    .action(async (options) => (await import("./rules-diff.ts")).diff(options));

  command(rules, "explain <tool> [key=value...]", "say what would happen to a call, and why")
    .option("--agent <name>", "default: the first that has the tool")
    .option("--channel <channel>", "as the config writes it")
    .option("--as <requester>", "a user id, or such as client:editor")
    .option("--group <groups...>", "the user groups that the requester is in")
    .option("--at <time>", "such as 2027-12-24T09:30, in UTC unless it has an offset (default: now)")
    .option("--total <name=amount...>", "what a total stands at before the call (default: 0)")
    .option("--preview <json>", "what the preview gives")
    .option("--origin <argument=source...>", "requester, a tool or nobody (default: requester)")
    .option("--untrusted", "a model makes the call, after reading untrusted text")
    .option("--justification <text>", "what the requester gives as one")
    .action(async (tool, words, options) => (await import("./explain.ts")).explain(tool, words, options));

  command(
    program,
    "mcp <name>",
    "serve a bundled server, a toolset of the config or ./tools.ts to any MCP client",
  )
    .option("--port <port>", "serve HTTP, with a token, in place of stdio; 0 picks a free port")
    .option("--host <address>", "the address to listen on (default: loopback)")
    .option("--token-file <file>", "read the token from a file, in place of MCP_TOKEN")
    .option("--tools <patterns...>", "serve only these tools")
    .option("--allow-writes", "over HTTP, also serve the tools that can change things")
    .action(async (name, options) => (await import("./mcp.ts")).mcp(name, options));

  command(program, "forget <user>", "erase a person's memories, direct messages and connected accounts")
    .option("--dev", "use the playground's data")
    .action(async (user, options) => (await import("./forget.ts")).forget(user, options));

  const threads = program.command("threads").description("inspect the stored threads");
  command(threads, "show <link-or-id>", "say what each run in a thread did, and why")
    .option("--dev", "use the playground's threads")
    .option("--full", "cut no text short")
    .option("--json", "print the stored events and audit records")
    .action(async (target, options) => (await import("./threads.ts")).show(target, options));

  command(threads, "save <link-or-id>", "print a thread as a test case, with secrets masked")
    .option("--dev", "use the playground's threads")
    .action(async (target, options) => (await import("./threads-save.ts")).save(target, options));

  program
    .command("schema")
    .description("print a JSON Schema of the config, for editors")
    .action(async () => (await import("./schema.ts")).printSchema());

  addAudit(program);
  return program;
}

function addAudit(program: Command): void {
  const audit = program
    .command("audit")
    .description("read and check the record of what happened")
    .option("--dev", "use the playground's record")
    .hook("preAction", (self, subcommand) => void subcommand.setOptionValue("dev", self.opts().dev));

  withTypes(command(audit, "list", "show the latest records"))
    .option("-n, --limit <count>", "how many", "50")
    .action(async (options) => (await import("./audit.ts")).list(options));

  withFilters(command(audit, "report", "give one row for each attempted write"))
    .addOption(new Option("--format <format>").choices(["table", "csv", "jsonl"]).default("table"))
    .action(async (options) => (await import("./audit-report.ts")).report(options));

  withArchives(command(audit, "policy [digest]", "print a policy, or list when each came into force")).action(
    async (digest, options) => (await import("./audit.ts")).policies(digest, options),
  );

  withTypes(command(audit, "export", "write records to standard output"))
    .addOption(new Option("--format <format>").choices(["jsonl", "csv"]).default("jsonl"))
    .action(async (options) => (await import("./audit.ts")).exportRecords(options));

  command(audit, "verify", "check that no record was changed, removed or moved")
    .option("--head <seq:link>", "also check against a head that was posted earlier")
    .option("--file <archive>", "check an archive, in place of Redis")
    .action(async (options) => (await import("./audit.ts")).verify(options));

  command(audit, "archive <file>", "move records into a new file, leaving a checkpoint")
    .option("--before <time>", "only those before a date or time, or a duration ago")
    .action(async (file, options) => (await import("./audit.ts")).archive(file, options));

  command(audit, "post <channel>", "post the chain's head to a Slack channel").action(
    async (channel, options) => (await import("./audit.ts")).post(channel, options),
  );
}
