import { stringify } from "csv-stringify/sync";
import { toolKinds, scopeOf } from "../app/scope.ts";
import { asText, isObject, type Json, type JsonObject } from "../core/json.ts";
import { clip } from "../core/words.ts";
import { SLACK_IDS } from "../doors/slack/ids.ts";
import { reveal } from "../doors/slack/text/wire.ts";
import { SPREADSHEET_SAFE } from "../present/csv.ts";
import { matcherFor, type Filters } from "./audit-filter.ts";
import { recordsIn, withHistory, type History, type HistoryOptions, type Numbered } from "./audit-history.ts";
import { slackIfThere } from "./audit-slack.ts";
import { WriteFolder, type Write } from "./audit-writes.ts";
import { print } from "./print.ts";

type Options = HistoryOptions & Filters & { format: "table" | "csv" | "jsonl" };

/** A model can make up any number of names for arguments. Those past this many share the column `other_args`. */
const MOST_ARGUMENTS = 200;
const WIDEST_CELL = 60;

/** What the first pass over the records learns, for the second to write with. */
interface Survey {
  rows: number;
  args: Set<string>;
  hasOtherArgs: boolean;
  /** By user id. */
  names: Map<string, string | undefined>;
  /** By call, what a person found out about an unknown outcome. */
  findings: Map<string, string>;
}

/** Prints one row for each attempted write. It reads the audit more than once, so that it need not keep the rows. */
export function report(options: Options): Promise<void> {
  return withHistory(options, async (history) => {
    const survey = await surveyOf(history, options);
    async function* rows(): AsyncIterable<JsonObject[]> {
      for await (const writes of writesIn(history, options)) {
        const page = writes.map((write) => rowOf(write, survey));
        yield options.format === "jsonl" ? page : page.map((row) => flatten(row, survey));
      }
    }
    const columns = Object.keys(flatten(rowOf(NO_WRITE, survey), survey));
    if (survey.rows === 0) console.error("No writes match.");
    if (options.format === "jsonl") {
      for await (const page of rows()) await print(page.map((row) => `${JSON.stringify(row)}\n`).join(""));
    } else if (options.format === "csv") {
      await print(stringify([columns], SPREADSHEET_SAFE));
      for await (const page of rows())
        await print(stringify(page.map(Object.values), { ...SPREADSHEET_SAFE, bom: false }));
    } else if (survey.rows > 0) await printTable(columns, rows);
  });
}

async function* writesIn(
  history: History,
  filters: Filters,
  observe?: (record: Numbered) => void,
): AsyncIterable<Write[]> {
  const accessTo = toolKinds(scopeOf(history.config.settings));
  const folder = new WriteFolder((tool) => accessTo(tool) === "read");
  const matches = matcherFor(filters);
  const isWanted = (write: Write): boolean =>
    [write.requester, ...write.approvers].some((actor) => matches({ ...write, type: "", actor }));
  for await (const page of recordsIn(history)) {
    if (observe) page.forEach(observe);
    yield page.flatMap((record) => folder.add(record) ?? []).filter(isWanted);
  }
  yield folder.unfinished().filter(isWanted);
}

async function surveyOf(history: History, options: Options): Promise<Survey> {
  const survey: Survey = {
    rows: 0,
    args: new Set(),
    hasOtherArgs: false,
    names: new Map(),
    findings: new Map(),
  };
  const { args, names, findings } = survey;
  function observe({ type, call, actor, detail }: Numbered): void {
    if (isObject(detail?.names))
      for (const [id, name] of Object.entries(detail.names)) names.set(id, asText(name));
    if (type === "finding" && call) findings.set(call, `${asText(detail?.is)} (${actor})`);
  }
  const people = new Set<string | undefined>();
  for await (const writes of writesIn(history, options, observe)) {
    for (const write of writes) {
      survey.rows++;
      for (const id of [write.requester, write.deniedBy, ...write.approvers]) people.add(id);
      for (const key of isObject(write.args) ? Object.keys(write.args) : [])
        if (args.size < MOST_ARGUMENTS) args.add(key);
      survey.hasOtherArgs ||= otherArgs(write.args, args) !== undefined;
    }
  }
  const askSlack = slackIfThere(history.config, options);
  for (const id of people)
    if (id && SLACK_IDS.isUserId(id) && !names.has(id))
      names.set(id, await askSlack(async (workspace) => (await workspace.person(id)).name));
  return survey;
}

const NO_WRITE: Write = {
  at: "",
  seq: 0,
  call: "",
  tool: "",
  editors: [],
  approvers: [],
  rules: [],
  outcome: "",
};

function rowOf(write: Write, { names, findings }: Survey): JsonObject {
  const { requester = "", approvers, deniedBy = "", editors } = write;
  return {
    at: write.at,
    tool: write.tool,
    requester_name: names.get(requester),
    requester,
    approver_names: approvers.map((id) => names.get(id) ?? id),
    approvers,
    self_approved: approvers.some((id) => [requester, write.person, ...editors].includes(id)),
    args: write.args,
    justification: write.justification,
    rule: write.rules,
    outcome: write.outcome,
    result: write.result,
    finding: findings.get(write.call),
    denier_name: names.get(deniedBy),
    denier: write.deniedBy,
    editors,
    basis: write.basis,
    policy: write.policy,
    agent: write.agent,
    model: write.model,
    instruction: write.instruction,
    thread: write.thread,
    call: write.call,
    seq: write.seq,
  };
}

/** A row with a column for each argument, and text in every cell. */
function flatten(row: JsonObject, { args, hasOtherArgs }: Survey): JsonObject {
  const cell = (value: Json | undefined): string => (value === undefined ? "" : asText(value));
  const flat: JsonObject = {};
  for (const [key, value] of Object.entries(row)) {
    if (key !== "args") flat[key] = Array.isArray(value) ? value.map(cell).join(", ") : cell(value);
    else {
      for (const name of args)
        flat[`args.${name}`] = isObject(value) && Object.hasOwn(value, name) ? cell(value[name]) : "";
      if (hasOtherArgs) flat.other_args = cell(otherArgs(value, args));
    }
  }
  return flat;
}

/** The arguments that have no column. Those that were refused for their size are on record as text. */
function otherArgs(args: Json | undefined, columns: Set<string>): Json | undefined {
  if (!isObject(args)) return args;
  const others = Object.entries(args).filter(([key]) => !columns.has(key));
  return others.length > 0 ? Object.fromEntries(others) : undefined;
}

const NOT_IN_TABLE = new Set(["basis", "agent", "model", "instruction", "thread", "call", "seq"]);

async function printTable(columns: string[], rows: () => AsyncIterable<JsonObject[]>): Promise<void> {
  const shown = (value: Json | undefined): string =>
    clip(reveal(clip(asText(value), 2 * WIDEST_CELL).replace(/\s+/g, " ")), WIDEST_CELL);
  const widths = new Map(columns.filter((name) => !NOT_IN_TABLE.has(name)).map((name) => [name, 0]));
  for await (const page of rows())
    for (const row of page)
      for (const [name, width] of widths) widths.set(name, Math.max(width, shown(row[name]).length));
  const used = [...widths].filter(([, width]) => width > 0);
  const line = (cell: (name: string) => Json | undefined): string =>
    `${used
      .map(([name, width]) => shown(cell(name)).padEnd(Math.max(width, shown(name).length)))
      .join("  ")
      .trimEnd()}\n`;
  await print(line((name) => name));
  for await (const page of rows()) await print(page.map((row) => line((name) => row[name])).join(""));
}
