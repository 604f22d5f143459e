import { type Alert, type AlertPayload, evaluate, type Rule, RULES } from "./alerting.ts";
import type { Service } from "./service.ts";

/** An hour of readings, at the demo's two a second. */
const KEPT = 7200;

/** Each metric's value for each service. */
type Readings = Record<Rule["metric"], Record<string, number>>;

export interface MonitorState {
  /** Oldest first, and only those that differ from the one before. The first also stands for all earlier times. */
  samples: { at: number; readings: Readings }[];
  alerts: Alert[];
}

/** Measures the services, and evaluates the alert rules. */
export class Monitor {
  readonly state: MonitorState;
  readonly #services: Service[];
  readonly #seconds: number;

  /** Each reading covers the last `seconds`. */
  constructor(services: Service[], seconds: number, saved: MonitorState = { samples: [], alerts: [] }) {
    this.#services = services;
    this.#seconds = seconds;
    this.state = saved;
  }

  measure(): void {
    const { samples } = this.state;
    const last = samples.at(-1)?.readings;
    const readings: Readings = {
      error_ratio: { ...last?.error_ratio },
      latency_seconds: { ...last?.latency_seconds },
    };
    for (const service of this.#services) {
      const [errors, latency] = [service.errorRate(this.#seconds), service.latency(this.#seconds)];
      // With no traffic there is no news, good or bad.
      if (errors === null || latency === null) continue;
      readings.error_ratio[service.name] = Number(errors.toFixed(3));
      readings.latency_seconds[service.name] = Number(latency.toFixed(3));
    }
    if (JSON.stringify(readings) === JSON.stringify(last)) return;
    if (samples.push({ at: Date.now(), readings }) > KEPT) samples.splice(1, 1);
  }

  readingsAt(time: number): Readings | undefined {
    const { samples } = this.state;
    return (samples.findLast(({ at }) => at <= time) ?? samples[0])?.readings;
  }

  evaluateRules(onAlert: (payload: AlertPayload) => void): void {
    const readings = this.readingsAt(Date.now());
    // Like a rule's `for`, so that one bad moment wakes nobody.
    const forMs = this.#seconds * 800;
    this.state.alerts = RULES.flatMap((rule) =>
      rule.services.flatMap((service) => {
        const value = readings?.[rule.metric][service] ?? 0;
        const before = this.state.alerts.find(
          ({ labels }) => labels.alertname === rule.name && labels.service === service,
        );
        return evaluate({ rule, service, value, forMs }, before, onAlert) ?? [];
      }),
    );
  }
}
