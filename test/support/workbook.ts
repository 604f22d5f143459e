import { strToU8, zipSync } from "fflate";

/** An .xlsx file. Each sheet is the XML of its rows. Style 1 is a date, and style 2 a time. */
export function workbook(sheets: Record<string, string>) {
  const names = Object.keys(sheets);
  const each = (line) => names.map((name, index) => line(name, index + 1)).join("");
  const kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const parts = {
    "xl/workbook.xml": `<workbook xmlns:r="${kinds}"><sheets>${each((name, n) => `<sheet name="${name}" sheetId="${n}" r:id="r${n}"/>`)}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="s" Type="${kinds}/styles" Target="styles.xml"/>${each((_, n) => `<Relationship Id="r${n}" Type="${kinds}/worksheet" Target="worksheets/sheet${n}.xml"/>`)}</Relationships>`,
    "xl/styles.xml": `<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="21"/></cellXfs></styleSheet>`,
  };
  for (const [index, name] of names.entries())
    parts[`xl/worksheets/sheet${index + 1}.xml`] =
      `<worksheet><sheetData>${sheets[name]}</sheetData></worksheet>`;
  return Buffer.from(
    zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)]))),
  );
}
