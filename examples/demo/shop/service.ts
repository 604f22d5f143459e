import { type Change, HISTORY, nextVersion, type Release, type ServiceName } from "./releases.ts";

const DAY = 86_400_000;
const KEPT = 3000;

/** What a request usually takes, without its calls to other services. */
const OWN_SECONDS = { checkout: 0.2, payments: 0.05, search: 0.08, postgres: 0.005 };

interface Deploy {
  release: Release;
  at: number;
  by: string;
  description: string;
}

/** What outlasts a restart of the demo. A restart of the service cures its `trouble`. */
export interface ServiceState {
  replicas: number;
  /** Newest first. */
  deploys: [Deploy, ...Deploy[]];
  newest: string;
  trouble?: "down" | "slow";
}

/** One shop service: what it runs, and what it has served and logged. */
export class Service {
  readonly name: ServiceName;
  readonly state: ServiceState;
  #served = { ok: 0, failed: 0 };
  #requests: { at: number; failed: boolean; seconds: number }[] = [];
  #log: { at: number; line: string }[] = [];

  constructor(name: ServiceName, saved?: ServiceState) {
    this.name = name;
    const [older, newer] = HISTORY[name] as [Release, Release];
    const shipped = (release: Release, days: number): Deploy => ({
      release,
      at: Date.now() - days * DAY,
      by: release.by,
      description: release.description,
    });
    this.state = saved ?? {
      replicas: 2,
      deploys: [shipped(newer, 2), shipped(older, 9)],
      newest: newer.version,
    };
  }

  get #running(): Release {
    return this.state.deploys[0].release;
  }

  health(): { up: boolean; version: string; replicas: number } {
    const { replicas, trouble } = this.state;
    return { up: replicas > 0 && trouble !== "down", version: this.#running.version, replicas };
  }

  /** Serves one request, given how its calls to other services went. Its time is worked out, not waited for. */
  serve(
    path: string,
    calls: { seconds: number; error?: string } = { seconds: 0 },
  ): { failed: boolean; seconds: number } {
    const { up } = this.health();
    const isThird = (this.#served.ok + this.#served.failed) % 3 === 2;
    const error = calls.error ?? (isThird ? this.#running.bug : undefined);
    const failed = !up || error !== undefined;
    const seconds =
      calls.seconds + (this.state.trouble === "slow" ? 0.8 + Math.random() / 10 : OWN_SECONDS[this.name]);
    this.#served[failed ? "failed" : "ok"]++;
    keep(this.#requests, { at: Date.now(), failed, seconds });
    if (up) this.#write(error ? `ERROR GET ${path} 500 ${error}` : `INFO GET ${path} 200`);
    return { failed, seconds };
  }

  /** The mean, in seconds. Null when there were no requests. */
  latency(seconds: number): number | null {
    const recent = since(this.#requests, seconds);
    return recent.length === 0
      ? null
      : recent.reduce((sum, request) => sum + request.seconds, 0) / recent.length;
  }

  /** Null when there were no requests. */
  errorRate(seconds: number): number | null {
    const recent = since(this.#requests, seconds);
    return recent.length === 0 ? null : recent.filter((request) => request.failed).length / recent.length;
  }

  logs(lines: number, seconds: number): string[] {
    return since(this.#log, seconds)
      .slice(-lines)
      .map((entry) => entry.line);
  }

  deploys(): { revision: string; deployed_at: string; by: string; description: string }[] {
    return this.state.deploys.map(({ release, at, by, description }) => ({
      revision: release.version,
      deployed_at: new Date(at).toISOString(),
      by,
      description,
    }));
  }

  metrics(): string[] {
    const series = (code: number, count: number) =>
      `http_requests_total{service="${this.name}",code="${code}"} ${count}`;
    return [series(200, this.#served.ok), series(500, this.#served.failed)];
  }

  /** Returns the version now running. Nothing ships on top of a bad release, so that the previous one stays good. */
  ship(change: Change): string {
    if (!this.#running.bug) {
      this.state.newest = nextVersion(this.state.newest);
      this.#deploy({ ...change, version: this.state.newest }, change.by, change.description);
    }
    return this.#running.version;
  }

  mend(): void {
    delete this.state.trouble;
    const good = this.state.deploys.find(({ release }) => !release.bug);
    if (this.#running.bug && good)
      this.#deploy(good.release, "dave", `Rollback from ${this.#running.version}`);
  }

  forgetErrors(): void {
    this.#log = this.#log.filter(({ line }) => !line.includes(" ERROR "));
  }

  rollBack(version: string): string {
    const release = this.state.deploys.find((deploy) => deploy.release.version === version)?.release;
    if (!release) throw new Error(`${this.name} has no release ${version}.`);
    this.#deploy(release, "countersign", `Rollback from ${this.#running.version}`);
    return `${this.name} now runs ${version}.`;
  }

  restart(): string {
    delete this.state.trouble;
    this.#write("INFO restarted");
    return `${this.name} is up again on ${this.#running.version}.`;
  }

  scale(replicas: number): string {
    if (!Number.isInteger(replicas) || replicas < 0) throw new Error("Give a whole number of replicas.");
    this.#write(`INFO scaled from ${this.state.replicas} to ${replicas} replicas`);
    this.state.replicas = replicas;
    return `Replicas of ${this.name}: ${replicas}.`;
  }

  #deploy(release: Release, by: string, description: string): void {
    this.state.deploys.unshift({ release, at: Date.now(), by, description });
    this.#write(`INFO deployed by ${by}: ${description}`);
  }

  #write(message: string): void {
    keep(this.#log, {
      at: Date.now(),
      line: `${new Date().toISOString()} ${this.#running.version} ${message}`,
    });
  }
}

function keep<Entry>(entries: Entry[], entry: Entry): void {
  if (entries.push(entry) > KEPT) entries.shift();
}

function since<Entry extends { at: number }>(entries: Entry[], seconds: number): Entry[] {
  const start = Date.now() - seconds * 1000;
  return entries.filter((entry) => entry.at >= start);
}
