import type { Case } from "./incident-cases.ts";
import { range } from "./measure.ts";

const FAULTS = ["cpu", "memory", "disk", "delay", "loss", "socket", "errors", "crash"];

export interface System {
  name: string;
  size: number;
  step: number;
  minutes: number;
  /** The share of the dependencies that the settings list. */
  known: number;
  /** Multiplies the noise, and the rate of harmless spikes. */
  noise: number;
  /** The share of services that get so few requests that many samples are missing. */
  sparse: number;
  cycles?: boolean;
  /** Whether there is a series for what each caller sees. */
  callers?: boolean;
}

export const SYSTEMS: System[] = [
  { name: "small", size: 13, step: 15, minutes: 25, known: 1, noise: 1, sparse: 0 },
  { name: "large and noisy", size: 60, step: 30, minutes: 30, known: 1, noise: 2, sparse: 0.4 },
  {
    name: "cycles",
    size: 25,
    step: 60,
    minutes: 120,
    known: 1,
    noise: 1,
    sparse: 0.2,
    cycles: true,
    callers: true,
  },
  { name: "half a graph", size: 25, step: 60, minutes: 60, known: 0.5, noise: 1, sparse: 0.2 },
  { name: "no graph", size: 20, step: 30, minutes: 60, known: 0, noise: 1.5, sparse: 0.2 },
];

/** A seeded system in which latency and errors add up along the calls. Every fifth case is quiet. */
export function simulate(system: System, seed: number): Case {
  let state = Math.imul(seed + 1, 2654435761) ^ system.size;
  const random = () => ((state = (Math.imul(state, 1664525) + 1013904223) | 0) >>> 0) / 2 ** 32;
  const between = (least: number, most: number) => least * (most / least) ** random();
  const gauss = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const below = (limit: number) => Math.floor(random() * limit);
  const { size, step, noise } = system;
  const length = (system.minutes * 60) / step;

  const calls = range(size, (): { to: number; times: number }[] => []);
  for (let to = 1; to < size; to++) {
    for (const from of new Set(range(1 + below(2), () => below(Math.ceil(to / 2)))))
      calls[from].push({ to, times: between(0.15, 2) });
  }
  const requests = range(size, (index) => (index === 0 ? between(5, 100) : 0));
  for (const [from, made] of calls.entries())
    for (const { to, times } of made) requests[to] += times * requests[from];
  const fault = seed % 5 === 4 ? undefined : FAULTS[seed % FAULTS.length];
  const culprit = fault ? 1 + below(size - 1) : -1;
  const onset = length - Math.ceil(between(120, 480) / step);
  const isAfter = (time: number) => fault !== undefined && time >= onset;
  const load = between(0.7, 1.4);
  const drop = fault === "loss" || fault === "delay" ? between(0.5, 1) : 1;
  const demand = range(length, (time) => load ** (time / length) * (isAfter(time) ? drop : 1));

  /** Noise with a memory, a spike now and then, and sometimes a harmless step. */
  function wobble(level: number, spread: number, spike: number): number[] {
    let [drift, left, height] = [0, 0, 1];
    const stepAt = random() < 0.05 ? below(length) : length;
    const stepBy = between(0.7, 1.6);
    return range(length, (time) => {
      drift = 0.6 * drift + 0.8 * gauss();
      if (left-- <= 0 && random() < (noise * step) / 6000)
        [left, height] = [between(15, 90) / step, between(1, spike)];
      return (
        level * Math.exp(drift * spread * noise) * (left > 0 ? height : 1) * (time >= stepAt ? stepBy : 1)
      );
    });
  }

  const series: Case["series"] = [];
  const seen: { latency: number[]; errors: number[] }[] = [];
  for (let index = size - 1; index >= 0; index--) {
    const service = `s${index}`;
    const hit = (...faults: string[]) => index === culprit && faults.includes(fault ?? "");
    const during = (values: number[], applies: boolean, change: (value: number) => number) =>
      applies ? values.map((value, time) => (isAfter(time) ? change(value) : value)) : values;
    const [slower, delay, failing, busier] = [
      between(1.5, 20),
      between(0.1, 1),
      between(0.05, 0.6),
      between(3, 40),
    ];
    const withCallees = (own: number[], signal: "latency" | "errors") =>
      own.map((value, time) =>
        calls[index].reduce((sum, { to, times }) => sum + times * seen[to][signal][time], value),
      );

    const work = wobble(between(0.002, 0.05), between(0.03, 0.25), 8);
    const own = during(work, hit("cpu", "memory", "disk", "socket"), (value) => value * slower);
    const latency = withCallees(own, "latency");
    const blips = wobble(random() < 0.7 ? 0 : 0.001, 0.5, 20);
    const errors = withCallees(
      during(blips, hit("errors"), () => failing),
      "errors",
    ).map((value) => Math.min(1, value));
    // The network's faults show to callers, and at the service only in its own calls.
    const outside = during(latency, hit("delay", "loss"), (value) => value + delay * between(0.7, 1.4));
    const lost = during(errors, hit("loss", "crash"), (value) => (hit("crash") ? 1 : value + failing / 5));
    seen[index] = { latency: outside, errors: lost };

    const gaps = index > 0 && random() < system.sparse ? between(0.2, 0.7) : 0;
    const idle = range(length, () => random() < gaps);
    const add = (signal: string, values: number[], labels: { caller?: string } = {}) => {
      const isGone = (time: number) =>
        (hit("crash") && isAfter(time) && !labels.caller) ||
        (idle[time] && ["latency", "errors"].includes(signal));
      const kept = values.map((value, time) => (isGone(time) ? null : Number(value.toPrecision(4))));
      series.push({ signal, labels: { service, ...labels }, values: kept });
    };
    const loaded = (values: number[]) => values.map((value, time) => value * demand[time]);
    // One service in eight is like a database, with no metrics of its requests.
    if (index === 0 || hit("delay", "loss", "errors") || random() > 1 / 8) {
      add("latency", system.callers ? latency : outside);
      add("errors", system.callers ? errors : lost);
      add("traffic", loaded(wobble(requests[index], 0.08, 1.5)));
    }
    for (const [from, made] of system.callers ? calls.entries() : []) {
      if (!made.some(({ to }) => to === index)) continue;
      add("latency", outside, { caller: `s${from}` });
      add("errors", lost, { caller: `s${from}` });
    }
    const cpu = loaded(wobble(between(0.005, 0.2), between(0.05, 0.25), 6));
    add(
      "cpu",
      during(cpu, hit("cpu", "memory", "socket"), (value) => value * (hit("cpu") ? busier : busier ** 0.5)),
    );
    add(
      "memory",
      during(wobble(between(5e7, 1e9), 0.005, 1.1), hit("memory"), (value) => value * busier ** 0.5),
    );
    add(
      "disk_io",
      during(wobble(random() < 0.6 ? 0 : 1e4, 0.4, 30), hit("disk"), (value) => value + busier * 1e6),
    );
    // Callers hold more connections while they wait.
    const waiting = wobble(between(4, 30), 0.02, 1.5).map((value, time) =>
      Math.round(value * (latency[time] / latency[0]) ** 0.3),
    );
    add(
      "sockets",
      during(waiting, hit("socket"), (value) => Math.round(value * busier ** 0.5)),
    );
  }

  const listed = calls.map((made, index) => [
    ...made.filter(() => random() < system.known).map(({ to }) => `s${to}`),
    ...(system.cycles && index > 0 && random() < 0.3 ? [`s${below(index)}`] : []),
  ]);
  return {
    system: `simulated: ${system.name}`,
    services: Object.fromEntries(listed.map((callees, index) => [`s${index}`, { depends_on: callees }])),
    alert: { service: "s0" },
    step_seconds: step,
    series,
    answer: { cause: fault ? `s${culprit}` : null, fault },
  };
}
