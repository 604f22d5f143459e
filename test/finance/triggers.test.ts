import { expect, test } from "vitest";
import { triggersInSentence } from "../../src/features/watches/parse-triggers.ts";
import { nextCheck } from "../../src/features/watches/timing.ts";

const filing = (ticker, ...forms) => ({
  kind: "filing",
  ticker,
  forms: forms.length > 0 ? forms : undefined,
});
const move = (ticker, direction, percent) => ({ kind: "move", ticker, direction, percent });
const digest = (tickers, hour, minute) => ({ kind: "digest", tickers, hour, minute });

test.each([
  [
    "tell me when NVDA files a 10-Q, or falls 5% in a day",
    [filing("NVDA", "10-Q"), move("NVDA", "falls", 5)],
  ],
  [
    "Please  let me know if “Kraft Heinz” files its next 10k, 8–K or Form 4!",
    [filing("Kraft Heinz", "10-K", "8-K", "4")],
  ],
  ["alert me whenever $brk.b or Tesla, Inc. files anything", [filing("$brk.b"), filing("Tesla, Inc.")]],
  [
    "can you ping me if Apple’s stock is up more than 2.5 percent or it drops 3%?",
    [move("Apple", "rises", 2.5), move("Apple", "falls", 3)],
  ],
  [
    "notify me when AAPL moves 4% or more, or NVDA files an S-1",
    [move("AAPL", "moves", 4), filing("NVDA", "S-1")],
  ],
  ["send me a morning digest of NVDA AAPL", [digest(["NVDA", "AAPL"], 8, 0)]],
  [
    "give me a daily digest for Apple, JPM and WMT every weekday at 5:30 p.m.",
    [digest(["Apple", "JPM", "WMT"], 17, 30)],
  ],
  ["send me a morning digest at 7 of NVDA", [digest(["NVDA"], 7, 0)]],
  ["tell me when NVDA filed its last 10-Q", undefined],
  ["tell me when NVDA files a 10-Q and summarise it", undefined],
  ["tell me when NVDA falls 5% in a week", undefined],
  ["tell me if NVDA falls below $100", undefined],
  ["send me a morning digest of NVDA at 25:00", undefined],
])("%s", (sentence, triggers) => {
  expect(triggersInSentence(sentence)).toEqual(triggers);
});

test.each([
  ["a price, in market hours", move("A", "falls", 5), "2025-03-07T20:50Z", "2025-03-07T21:05Z"],
  [
    "a price, after Friday's close and a change of the clocks",
    move("A", "falls", 5),
    "2025-03-07T21:05Z",
    "2025-03-10T13:35Z",
  ],
  ["a price, before the open", move("A", "falls", 5), "2025-03-07T12:00Z", "2025-03-07T14:35Z"],
  ["a digest, later today", digest(["A"], 8, 30), "2025-03-06T22:00Z", "2025-03-06T23:30Z"],
  ["a digest, after Friday's", digest(["A"], 8, 30), "2025-03-06T23:30Z", "2025-03-09T23:30Z"],
])("the next check at %s", (_name, trigger, now, next) => {
  const settings = { prices_every: 900_000, market_hours_only: true, zone: "Asia/Tokyo" };
  expect(nextCheck(trigger as any, settings as any, Date.parse(now))).toBe(Date.parse(next));
});
