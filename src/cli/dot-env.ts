import { appendFileSync, readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { readDotEnv } from "../app/environment.ts";
import { Problem } from "../core/errors.ts";

/** Adds to a `.env` file, and never changes what it has. */
export class DotEnv {
  readonly #file: string;

  constructor(file: string) {
    this.#file = file;
  }

  /** Stores a value under a name, or one like it if that has another value. Returns the name. */
  add(wanted: string, value: string): string {
    const present = readDotEnv(this.#file);
    let name = wanted;
    for (let nth = 2; (present[name] ?? value) !== value; nth++) name = wanted.replace(/_|$/, `${nth}$&`);
    if (present[name] === undefined) this.#append(name, value);
    return name;
  }

  /** Leaves a line for the user to fill in. */
  reserve(name: string): void {
    if (readDotEnv(this.#file)[name] === undefined) this.#append(name, "");
  }

  /** The format has no escapes, so the quotes are whichever read back right. */
  #append(name: string, value: string): void {
    const line = [/^[\w./:@+=-]*$/.test(value) ? "" : "'", "`", '"']
      .map((quote) => `${name}=${quote}${value}${quote}\n`)
      .find((each) => (parseEnv(each) as NodeJS.Dict<string>)[name] === value);
    if (!line) throw new Problem("bad_import", `the value for ${name} cannot be quoted in .env`);
    appendFileSync(this.#file, (/[^\n]$/.test(readFileSync(this.#file, "utf8")) ? "\n" : "") + line);
  }
}
