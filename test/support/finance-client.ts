/// <reference lib="esnext.disposable" />
import finance from "../../src/servers/finance/index.ts";
import { type Filer, startEdgar } from "./edgar-stand-in.ts";
import { startFinancialDatasets, type Stock } from "./financial-datasets-stand-in.ts";
import { openBundled } from "./open-bundled.ts";

interface Options {
  filers?: Filer[];
  stocks?: Record<string, Stock>;
  settings?: object;
  env?: Record<string, string | undefined>;
  pageSize?: number;
  latencyMs?: number;
}

/** The finance server behind a real MCP client, with both of its services on loopback. */
export async function startFinance({ filers = [], stocks = {}, settings, env, ...serving }: Options = {}) {
  const edgar = await startEdgar(filers, serving);
  const market = await startFinancialDatasets(stocks, serving);
  const client = await openBundled(
    finance,
    { ...market.settings, ...settings },
    { env: { ...edgar.env, ...market.env, ...env } },
  );

  async function attempt(name: string, input: Record<string, unknown>) {
    const result: any = await client.callTool({ name, arguments: input });
    return { result, text: result.content[0].text as string };
  }
  async function call(name: string, input: Record<string, unknown>) {
    const { result, text } = await attempt(name, input);
    if (result.isError) throw new Error(text);
    const { rows, provenance, notes, display } = result.structuredContent;
    return {
      result,
      text,
      rows: rows as any[],
      provenance: provenance as any[],
      notes: notes as string[],
      display,
    };
  }
  /** The text of the error result that the call must end in. */
  async function refusal(name: string, input: Record<string, unknown>) {
    const { result, text } = await attempt(name, input);
    if (!result.isError) throw new Error(`Expected an error, and got: ${text}`);
    return text;
  }
  const close = async () => {
    await Promise.all([client.close(), edgar.close(), market.close()]);
  };
  return { client, call, refusal, edgar, market, close, [Symbol.asyncDispose]: close };
}
