import { badRelease, HISTORY, type Release, type ServiceName } from "./releases.ts";

const DAY = 86_400_000;
const KEPT = 3000;

interface Deploy {
  release: Release;
  at: number;
  by: string;
  description: string;
}

/** One shop service's state: what it runs, and what it has served and logged. */
export class Service {
  readonly name: ServiceName;
  #replicas = 2;
  #deploys: Deploy[] = [];
  #running: Release;
  #newest: Release;
  #served = { ok: 0, failed: 0 };
  #requests: { at: number; failed: boolean }[] = [];
  #log: { at: number; line: string }[] = [];

  constructor(name: ServiceName) {
    this.name = name;
    const [older, newer] = HISTORY[name] as [Release, Release];
    this.#running = this.#newest = newer;
    this.#deploys = [
      { release: newer, at: Date.now() - 2 * DAY, by: newer.by, description: newer.description },
      { release: older, at: Date.now() - 9 * DAY, by: older.by, description: older.description },
    ];
  }

  health(): { up: boolean; version: string; replicas: number } {
    return { up: this.#replicas > 0, version: this.#running.version, replicas: this.#replicas };
  }

  /** Serves one customer's request, and returns its HTTP status. */
  serve(path: string): number {
    const n = this.#served.ok + this.#served.failed + 1;
    const fault = this.#replicas === 0 ? "no replicas are running" : this.#running.fault?.(n);
    this.#served[fault ? "failed" : "ok"]++;
    keep(this.#requests, { at: Date.now(), failed: fault !== undefined });
    this.#write(fault ? `ERROR GET ${path} 500 ${fault}` : `INFO GET ${path} 200`);
    return fault ? 500 : 200;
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
    return this.#deploys.map(({ release, at, by, description }) => ({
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

  /** Returns the version now running. Pressing twice ships one release, so that the previous one stays good. */
  shipBadRelease(): string {
    if (!this.#running.fault) {
      this.#newest = badRelease(this.#newest.version);
      this.#deploy(this.#newest, this.#newest.by, this.#newest.description);
    }
    return this.#running.version;
  }

  rollBack(version: string): string {
    const release = this.#deploys.find((deploy) => deploy.release.version === version)?.release;
    if (!release) throw new Error(`${this.name} has no release ${version}.`);
    this.#deploy(release, "countersign", `Rollback from ${this.#running.version}`);
    return `${this.name} now runs ${version}.`;
  }

  restart(): string {
    this.#write("INFO restarted");
    return `${this.name} is up again on ${this.#running.version}.`;
  }

  scale(replicas: number): string {
    if (!Number.isInteger(replicas) || replicas < 0) throw new Error("Give a whole number of replicas.");
    this.#write(`INFO scaled from ${this.#replicas} to ${replicas} replicas`);
    this.#replicas = replicas;
    return `Replicas of ${this.name}: ${replicas}.`;
  }

  #deploy(release: Release, by: string, description: string): void {
    this.#running = release;
    this.#deploys.unshift({ release, at: Date.now(), by, description });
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
