import type { Filer } from "../../test/support/edgar-stand-in.ts";
import { inlineDocument, paragraphs, type Tag } from "../../test/support/made-up-documents.ts";
import { filer, year } from "../../test/support/made-up-filings.ts";
import { range } from "./measure.ts";

const SENTENCE = "Changes in demand, prices or regulation in any of our markets could harm our results. ";

/** A 10-K of 4 MB, or a share of that. As in real ones, about a seventh is prose, and most of the rest is the markup of tables. */
export function annualReport({ share = 1, divisions = 8 } = {}): { company: Filer; html: Buffer } {
  const { table, page } = inlineDocument();
  const years = (concept: string, value: number, on: string[] = []): Tag[] =>
    [2024, 2023, 2022].map((each) => ({ concept, span: year(each), value, on }));
  const prose = (count: number) => paragraphs(...range(count, (index) => `${index}. ${SENTENCE.repeat(6)}`));
  const segments = table([
    ...range(divisions, (index): [string, ...Tag[]] => [
      `Division ${index}`,
      ...years("Revenues", 1000, [`StatementBusinessSegmentsAxis=x:Division${index}Member`]),
    ]),
    ["Total", ...years("Revenues", 1000 * divisions)],
  ]);
  const notes = range(
    100 * share,
    (note) =>
      prose(5) +
      table(
        range(19, (row) => [
          `Line ${row}`,
          ...years(`Disclosure${note}`, 1234 + row, [`OtherAxis=x:Kind${row}Member`]),
        ]),
      ),
  );
  const html = Buffer.from(
    page(
      paragraphs("Item 1. Business"),
      prose(250 * share),
      paragraphs("Item 1A. Risk Factors"),
      prose(250 * share),
      paragraphs("Item 8. Financial Statements"),
      segments,
      ...notes,
    ),
  );
  return {
    html,
    company: filer("BIG", [
      { form: "10-K", filed: "2025-02-01", figures: {}, documents: { "report.htm": html } },
    ]),
  };
}
