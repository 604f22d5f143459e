import { failureOf, statusOf, titleOf, type CaseResult } from "./report.ts";

/** JUnit's XML, with a suite for each file. `mask` hides secrets, which it could not find once they are escaped. */
export function junitReport(results: CaseResult[], mask: (text: string) => string): string {
  // XML has no way to write most control characters, or half of a surrogate pair.
  const escape = (text: string): string =>
    mask(text)
      .replace(/[^\t\n\r\P{Cc}]|[\p{Cs}\ufffe\uffff]/gu, "\ufffd")
      .replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
  const attributes = (values: Record<string, string | number>): string =>
    Object.entries(values)
      .map(([name, value]) => ` ${name}="${escape(String(value))}"`)
      .join("");

  function testCase(result: CaseResult): string {
    const { written, model, trials } = result;
    const [file, line, status] = [written.file, written.lineOf(), statusOf(result)];
    const name = `${titleOf(written)}${model ? ` (${model})` : ""}`;
    const open = `    <testcase${attributes({ name, classname: file, file, line, time: seconds([result]) })}`;
    if (status === "passed") return `${open}/>`;
    const [first] = trials.flatMap(({ mismatches }) => mismatches);
    const inner = first
      ? `<failure${attributes({ message: `expected ${first.expected}, got ${first.got}` })}>${escape(failureOf(result))}</failure>`
      : `<skipped${attributes({ message: trials[0]?.skipped ?? "" })}/>`;
    return `${open}>\n      ${inner}\n    </testcase>`;
  }

  const suites = [...new Set(results.map(({ written }) => written.file))].flatMap((name) => {
    const own = results.filter(({ written }) => written.file === name);
    return [`  <testsuite${attributes({ name, ...countsOf(own) })}>`, ...own.map(testCase), "  </testsuite>"];
  });
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name: "countersign", ...countsOf(results) })}>`,
    ...suites,
    "</testsuites>",
  ].join("\n");
}

function countsOf(results: CaseResult[]): Record<string, string | number> {
  const having = (status: string): number => results.filter((result) => statusOf(result) === status).length;
  return {
    tests: results.length,
    failures: having("failed"),
    errors: 0,
    skipped: having("skipped"),
    time: seconds(results),
  };
}

function seconds(results: CaseResult[]): string {
  return (results.flatMap(({ trials }) => trials).reduce((sum, { ms }) => sum + ms, 0) / 1000).toFixed(3);
}
