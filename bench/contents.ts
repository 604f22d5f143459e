import { fileURLToPath } from "node:url";
import { call, lastHeard, say } from "../test/support/gemini-stand-in.ts";
import { workbook } from "../test/support/workbook.ts";
import { ms, range, tenfold, timed, type Row } from "./support/measure.ts";
import { openStage } from "./support/stage.ts";

/** What people bring to a thread, and what tools give back. */
const USUAL = {
  fileRows: 1000,
  pdfBytes: 500_000,
  pastedRows: 10,
  days: 100,
  shops: 40,
  figures: 10,
  accounts: 20,
};

const SERVER = fileURLToPath(new URL("support/table-server.js", import.meta.url));
const ANSWER = /Here is the answer/;

const account = (index: number): string => `DE44 5001 0517 ${5407 + index} 3249 31`;
const payments = (count: number): string[][] =>
  range(count, (index) => [`Supplier ${index}`, account(index), `${100 + index}.50`]);

/** An answer from the report or, if that answer is given with blanks, its second reading. */
function aboutShops(heard: string) {
  const count = (heard.match(/came in/g)!.length * USUAL.figures) / USUAL.shops;
  const isBlanked = heard.includes("⟦");
  const lines = range(count, (shop) => {
    const amount = `$${1000 + 7 * shop} million`;
    return isBlanked
      ? `${shop + 1} | 1 | ${amount} | right | Takings | 2025`
      : `Shop ${shop} took ${amount}.`;
  });
  return say(lines.join("\n"));
}

function model(request) {
  const heard = lastHeard(request);
  const [, verb, count] = /please (pay|quote|cite) (\d+)/.exec(heard) ?? [];
  if (verb === "pay") return call("bench.pay", { accounts: range(Number(count), account) });
  if (verb === "quote") return call("bench.sales", { days: Number(count), chart: false });
  if (verb === "cite" && request.tools) return call("bench.report", { shops: Number(count) });
  if (heard.includes("as more people came in")) return aboutShops(heard);
  const days = heard.match(/\d{4}-\d\d-\d\d(?=","revenue)/g) ?? [];
  const [, n = 0] = /please quote (\d+)/.exec(JSON.stringify(request.contents[0])) ?? [];
  const figures = range((USUAL.figures * Number(n)) / USUAL.days, (index) => {
    return `Revenue on ${days[index]} was $${(1000 + 7 * index).toLocaleString("en")}.`;
  });
  return say(["Here is the answer.", ...figures].join(" "));
}

function inputsOf(n: number) {
  const rows = payments(USUAL.fileRows * n);
  const cells = (row: string[]) => row.map((text) => `<c t="str"><v>${text}</v></c>`).join("");
  const sheet = rows.map((row, index) => `<row r="${index + 1}">${cells(row)}</row>`).join("");
  let column = 0;
  const placed = sheet.replaceAll("<c ", () => `<c r="${"ABC"[column % 3]}${Math.floor(column++ / 3) + 1}" `);
  return {
    n,
    csv: { name: "payments.csv", data: Buffer.from(rows.map((row) => row.join(",")).join("\r\n")) },
    excel: { name: "payments.xlsx", data: workbook({ Payments: placed }) },
    pdf: {
      name: "invoices.pdf",
      mimetype: "application/pdf",
      data: Buffer.from("%PDF-1.7\n".padEnd(USUAL.pdfBytes * n)),
    },
    thread: "",
  };
}

export async function run(): Promise<Row[]> {
  const bench = { command: process.execPath, args: [SERVER], tools: ["*"], read_only: ["sales", "report"] };
  const agents = { helper: { toolsets: ["bench"], channels: ["*"], figure_check: true } };
  const stage = await openStage("Countersign", { config: { toolsets: { bench }, agents }, script: model });
  const { tell, send } = stage;
  const sales = (n: number, chart: boolean) => `run bench.sales days=${USUAL.days * n} chart=${chart}`;
  async function chart(n: number): Promise<void> {
    const { message } = await tell(sales(n, true), /chart\.png/);
    const png = stage.slack.fileData(message.files[0].id);
    if (png.toString("latin1", 1, 4) !== "PNG") throw new Error("The chart is not an image.");
  }
  try {
    const first = await timed(() => chart(1));
    const rows = await tenfold([inputsOf(1), inputsOf(10)], 5, {
      "A CSV file of 1,000 rows": ({ csv }) => send("read this", ANSWER, { files: [csv] }),
      "An Excel workbook of 1,000 rows": ({ excel }) => send("read this", ANSWER, { files: [excel] }),
      "A PDF of 500 KB": ({ pdf }) => send("read this", ANSWER, { files: [pdf] }),
      "A pasted table of 10 rows": ({ n }) =>
        send("read this", ANSWER, { table: { rows: payments(USUAL.pastedRows * n), in: "attachments" } }),
      "A card with the origins of 20 accounts from that CSV file": ({ n, csv }) =>
        send(`please pay ${USUAL.accounts * n}`, /\[Approve\]/, { files: [csv] }),
      "A table of 100 rows": ({ n }) => tell(sales(n, false), /\[CSV\]/),
      "A chart of 100 points, as an image": ({ n }) => chart(n),
      async "An answer with 10 figures, checked against 100 rows"(input) {
        ({ thread: input.thread } = await tell(`please quote ${USUAL.days * input.n}`, ANSWER));
      },
      "`@bot sources`, for that answer": ({ thread }) => tell("sources", /Source/, thread),
      "`@bot csv`, for that answer": ({ thread }) => tell("csv", /\.csv/, thread),
      "An answer with 10 figures from a document of 40 sentences, read twice": ({ n }) =>
        tell(`please cite ${USUAL.shops * n}`, /checked and matched/),
    });
    if (stage.slack.messages("C0OPS").some(({ text }) => text?.includes("was not read")))
      throw new Error("A file was not read.");
    return [{ measure: "The first chart after a start", value: ms(first) }, ...rows];
  } finally {
    await stage.close();
  }
}
