// Turns a workbook into text. It is JavaScript because a worker starts without the TypeScript loader.
import { parentPort, workerData } from "node:worker_threads";
import { stringify } from "csv-stringify/sync";
import { unzipSync, zipSync } from "fflate";
import readWorkbook from "read-excel-file/universal";

const { data, limits } = workerData;
const DAY_MS = 86_400_000;
/** The day from which a workbook counts. A time or a duration is stored as a date just after it. */
let dayZero = Date.UTC(1899, 11, 30);

class TooLarge extends Error {}

/** The reader would leave these blank: an error such as `#REF!`, and a formula that was saved with no result. */
const ERROR_CELL = /(<(?:\w+:)?c\b[^<>]* t=)"e"/g;
const BARE_FORMULA = /<c (r="\w+")[^<>]*><f>([^<]+)<\/f>(?:<v ?\/>|<v><\/v>)?<\/c>/g;

function withoutFalseBlanks(xml) {
  return xml
    .replace(BARE_FORMULA, (cell, place, formula) =>
      // Excel saves an empty result in this way, but marks it as text.
      cell.includes('t="str"') ? cell : `<c ${place} t="str"><v>=${formula}</v></c>`,
    )
    .replace(ERROR_CELL, '$1"str"');
}

/** The workbook without its images, and uncompressed. */
function prepared() {
  let room = limits.unpackedBytes;
  const parts = unzipSync(data, {
    filter({ name, size, originalSize }) {
      if (!/\.(?:xml|rels)$/.test(name)) return false;
      if ((room -= Math.max(size, originalSize)) < 0) throw new TooLarge();
      return true;
    },
  });
  for (const [name, bytes] of Object.entries(parts)) {
    const xml = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    if (name.includes("worksheets/")) parts[name] = Buffer.from(withoutFalseBlanks(xml.toString()));
    else if (name.endsWith("workbook.xml") && /date1904="(?:1|true)"/.test(xml.toString()))
      dayZero = Date.UTC(1904, 0, 1);
  }
  return zipSync(parts, { level: 0 });
}

/** Excel shows 15 digits, and so hides the noise of binary fractions. */
const parseNumber = (stored) => (/^-?\d+$/.test(stored) ? stored : String(+Number(stored).toPrecision(15)));

function dateText(date) {
  const ms = Math.round(date.getTime() / 1000) * 1000;
  if (Number.isNaN(ms)) return "#NUM!";
  const iso = new Date(ms).toISOString();
  const elapsed = ms - dayZero;
  if (elapsed >= 0 && elapsed < 366 * DAY_MS)
    return `${Math.floor(elapsed / 3_600_000)}${iso.slice(-11, -5)}`;
  return iso.slice(0, -5).replace("T00:00:00", "").replace("T", " ");
}

async function convert() {
  const cast = { date: dateText, boolean: (value) => (value ? "TRUE" : "FALSE") };
  const sheets = await readWorkbook(prepared(), { parseNumber });
  const text = sheets
    .map(({ sheet, data: rows }) => `Sheet ${JSON.stringify(sheet)}, as CSV:\n${stringify(rows, { cast })}`)
    .join("\n");
  if (text.length > limits.characters) throw new TooLarge();
  return { text };
}

const result = await convert().catch((error) => ({ tooLarge: error instanceof TooLarge }));
parentPort.postMessage(result, []);
