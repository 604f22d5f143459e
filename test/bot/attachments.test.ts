import { expect, test } from "vitest";
import { download } from "../../src/doors/slack/download.ts";
import { readMessage, wholeText } from "../../src/doors/slack/text/read-message.ts";
import { toReadable } from "../../src/engine/attachments/formats.ts";
import { startStandIn } from "../support/stand-in.ts";
import { workbook } from "../support/workbook.ts";

const read = async (name, data, mimeType = "application/octet-stream") =>
  (await toReadable({ name, mimeType, data })).data.toString();

test("text is the same however it was saved, and bad bytes are refused with the fix", async () => {
  const csv = "café,€5\nb,6\n";
  const utf16 = Buffer.from(`\ufeff${csv.replaceAll("\n", "\r\n")}`, "utf16le");
  for (const data of [Buffer.from(csv), Buffer.from(`\ufeff${csv}`), utf16, Buffer.from(utf16).swap16()])
    expect(await read("A.CSV", data, "application/vnd.ms-excel")).toBe(csv);
  for (const data of [Buffer.from("café", "latin1"), Buffer.from("a,b", "utf16le"), utf16.subarray(0, 5)])
    await expect(read("a.csv", data)).rejects.toThrow("CSV UTF-8");
});

test("a workbook gives every sheet, with dates, times, errors and numbers as Excel shows them", async () => {
  const data = workbook({
    Q1: `<row r="1"><c r="A1" s="1"><v>46023</v></c><c r="C1"><f>0.1+0.2</f><v>0.30000000000000004</v></c><c r="D1" t="e"><v>#REF!</v></c><c r="E1"><f>C1*2</f><v/></c></row>`,
    Hours: `<row r="1"><c r="A1" t="inlineStr"><is><t>a, b</t></is></c><c r="B1" s="2"><v>1.5</v></c><c r="C1" s="1"><v>46023.333333333328</v></c><c r="D1" t="b"><v>0</v></c></row>`,
  });
  expect(await read("book.xlsx", data)).toBe(
    'Sheet "Q1", as CSV:\n2026-01-01,,0.3,#REF!,=C1*2\n\nSheet "Hours", as CSV:\n"a, b",36:00:00,2026-01-01 08:00:00,FALSE\n',
  );
});

test("a workbook that is damaged, unpacks too far or spans a vast grid is refused", async () => {
  await expect(read("a.xlsx", Buffer.from("no zip"))).rejects.toThrow("damaged");
  await expect(read("a.xlsx", workbook({ A: " ".repeat(50_000_001) }))).rejects.toThrow("50 MB");
  const vast = workbook({ A: `<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>` });
  await expect(read("a.xlsx", vast)).rejects.toThrow("50 MB");
});

test("the token follows a redirect among Slack's files, and goes nowhere else", async () => {
  const other = await startStandIn(() => [200, 1]);
  const moves = {
    "/files-pri/near": "/files-pri/file",
    "/files-pri/far": `${other.url}/files-pri/file`,
    "/files-pri/api": "/api/x",
  };
  const slack = await startStandIn(({ path }) =>
    moves[path] ? [302, "", { location: moves[path] }] : [200, 7],
  );
  const get = (url, bytes = 1) =>
    download({ apiUrl: `${slack.url}/api/`, token: "t" }, { url, bytes }, AbortSignal.timeout(5000));
  expect(String(await get(`${slack.url}/files-pri/near`))).toBe("7");
  await expect(get(`${slack.url}/files-pri/file`, 2)).rejects.toThrow("files:read");
  for (const url of [`${slack.url}/files-pri/far`, `${other.url}/files-pri/file`, `${slack.url}/api/x`, ""])
    await expect(get(url)).rejects.toThrow("not kept in Slack");
  expect(other.requests).toEqual([]);
  await get(`${slack.url}/files-pri/api`);
  expect(slack.requests.at(-1).headers.authorization).toBeUndefined();
});

test("an odd part costs only itself", () => {
  const rows = [[{ type: "raw_text", text: "a|b" }, null, { type: "raw_number", value: 0 }], null];
  const message: any = {
    text: "hi",
    blocks: [null, 5, { type: "new", elements: "x", text: [] }, { type: "table", rows }],
    attachments: [null, { text: null, fields: [null, { value: 3 }], blocks: {}, files: null }],
    files: [null, { name: null, size: "big" }],
  };
  expect(wholeText(message)).toBe("hi\na\\|b |  | 0\n3\n[attached file: file]");
});

test("a long email also comes whole, as a file, and so do its attachments", () => {
  const attachments = [{ filename: "bill.pdf", mimetype: "application/pdf", size: 3, url: "u" }];
  const email = { mode: "email", name: "Bill", plain_text: `${"x".repeat(9000)}END`, attachments };
  expect(readMessage({ files: [email] } as any).files).toMatchObject([
    { text: expect.stringMatching(/END$/), from: "an email" },
    { name: "bill.pdf", url: "u", from: "an email" },
  ]);
});
