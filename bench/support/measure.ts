export interface Row {
  measure: string;
  value: string;
  target?: string;
  met?: boolean;
}

export function percentile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1];
}

export const median = (samples: number[]): number => percentile(samples, 0.5);

export const ms = (value: number): string => `${value.toFixed(1)} ms`;

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export const range = <T>(length: number, item: (index: number) => T): T[] =>
  Array.from({ length }, (_, index) => item(index));

/** Times each case on an input of the usual size, and on one ten times as large. */
export async function tenfold<Input>(
  inputs: [usual: Input, large: Input],
  rounds: number,
  cases: Record<string, (input: Input) => Promise<unknown>>,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [measure, work] of Object.entries(cases)) {
    const samples = await sideBySide(inputs, rounds, (input) => timed(() => work(input)));
    const [usual, large] = samples.map(median);
    rows.push({
      measure,
      value: `${ms(usual)}; tenfold ${ms(large)}`,
      target: "at most ten times",
      met: large <= 10 * usual,
    });
  }
  return rows;
}

/** Takes samples from each contender in turn, so that a busy moment on the machine falls on all alike. */
export async function sideBySide<T>(
  contenders: T[],
  rounds: number,
  sample: (contender: T, round: number) => Promise<number>,
): Promise<number[][]> {
  const samples = contenders.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, contender] of contenders.entries())
      samples[index].push(await sample(contender, round));
  }
  return samples;
}

/** Does `total` pieces of work, `atOnce` at a time, and returns how many it did a second. */
export async function perSecond(
  total: number,
  atOnce: number,
  work: (index: number) => Promise<unknown>,
): Promise<number> {
  let next = 0;
  const start = performance.now();
  await Promise.all(
    Array.from({ length: atOnce }, async () => {
      while (next < total) await work(next++);
    }),
  );
  return total / ((performance.now() - start) / 1000);
}
