import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readDotEnv } from "../../src/app/environment.ts";
import { DotEnv } from "../../src/cli/dot-env.ts";
import { duration } from "../../src/features/config-values.ts";
import { scratchFolder } from "../support/scratch.ts";

test("a duration is read whole, or refused", () => {
  const minutes = (text) => duration.transform((ms) => ms / 60_000).safeParse(text).data;
  for (const text of ["1.5h", "1H30M", " 90\u00a0Minutes", "1 hour and 30 minutes"])
    expect(minutes(text)).toBe(90);
  for (const text of ["1,5h", "1h 30mn", "1-2h", "2 or 3 hours", "6M", "90", ""])
    expect(minutes(text)).toBeUndefined();
});

test("a .env from Windows keeps its first value when it is added to, and UTF-16 is refused", () => {
  const file = join(scratchFolder(), ".env");
  writeFileSync(file, "\ufeffTOKEN=“kept”\r\n");
  new DotEnv(file).reserve("TOKEN");
  expect(new DotEnv(file).add("TOKEN", "other")).toBe("TOKEN2");
  expect(readDotEnv(file)).toEqual({ TOKEN: "kept", TOKEN2: "other" });

  writeFileSync(file, "\ufeffTOKEN=kept\r\n", "utf16le");
  expect(() => readDotEnv(file)).toThrow("as UTF-8 text");
});
