import { existsSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import type { Filer } from "../../support/edgar-stand-in.ts";
import { type Figures, filer } from "../../support/made-up-filings.ts";

// Recorded filings are not part of the project, so their checks run only where they lie beside it.
const DATA = new URL("../../../../shared/data/edgar/", import.meta.url);
export const hasRecordings = existsSync(new URL("filings/", DATA));
export const recorded = (path: string) => gunzipSync(readFileSync(new URL(`${path}.gz`, DATA)));

/** What companyfacts keeps of a document: standard concepts, for the company as a whole. It shares no code with the server. */
function standardFigures(html: string): Figures {
  const contexts = new Map(
    [...html.matchAll(/<xbrli:context id="([^"]+)">(.*?)<\/xbrli:context>/gs)]
      .filter(([, , body]) => !body!.includes("dimension="))
      .map(([, id, body]) => [id, body!.match(/\d{4}-\d\d-\d\d/g)!.join("/")]),
  );
  const figures: Figures = {};
  for (const [, tag, text] of html.matchAll(
    /<ix:nonFraction([^>]*)>(?=(?:<ix:nonFraction[^>]*>)*([^<]*))/g,
  )) {
    const of = (name: string) => new RegExp(` ${name}="([^"]*)"`).exec(tag!)?.[1];
    const [span, concept] = [contexts.get(of("contextRef")), of("name")!.split("us-gaap:")[1]];
    const value = /zero/.test(of("format") ?? "")
      ? 0
      : Number(`${of("sign") ?? ""}${text!.replaceAll(",", "")}e${of("scale") ?? 0}`);
    if (!span || !concept || Number.isNaN(value) || of("xsi:nil")) continue;
    (figures[/NumberOf.*Shares/.test(concept) ? `${concept}@shares` : concept] ??= {})[span] ??= value;
  }
  return figures;
}

/** A company whose only filing is a recorded one, named like `ko-10-k-2025-02-20`. */
export function filerOf(name: string, cik: number): Filer {
  const [, ticker, form, filed] = /^(\w+)-(10-[kq])-(.*)$/.exec(name)!;
  const document = recorded(`filings/${name}.html`);
  const report = {
    form: form!.toUpperCase(),
    filed: filed!,
    figures: standardFigures(document.toString()),
    documents: { "report.htm": document },
  };
  return filer(ticker!.toUpperCase(), [report], { cik });
}
