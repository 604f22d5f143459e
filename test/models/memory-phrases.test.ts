import { expect, test } from "vitest";
import { factIn, unwantedIn } from "../../src/features/memory/phrases.ts";

test.each([
  ["Remember, I asked for quarterly figures", undefined],
  ["remember I just said Q3", undefined],
  ["Remember that I asked for euros", undefined],
  ["remember — only checkout", undefined],
  ["remember what I told you", undefined],
  ["remembering is hard", undefined],
  ["remember: I asked for euros", "I asked for euros"],
  ["Please remember, that I own checkout", "I own checkout"],
  ["`remember that I own checkout`", "I own checkout"],
  ["remember to answer in French", "to answer in French"],
  ["remember for\u00a0this  channel that we freeze", "we freeze"],
  ["`remember` [for this channel] — we freeze", "we freeze"],
  ["remember, for this channel: we freeze", "we freeze"],
])("%j keeps %j", (message, text) => expect(factIn(message)?.text).toBe(text));

test.each([
  ["forget that, restart checkout", undefined],
  ["Forget that. Restart checkout", undefined],
  ["forget that - restart checkout", undefined],
  ["forget that\nrestart checkout", undefined],
  ["forget that I asked, restart checkout", undefined],
  ["forget everything and restart checkout", undefined],
  ["please forget that I own checkout", { words: " i own checkout " }],
  ["Could you forget that I own checkout, please?", { words: " i own checkout " }],
  ["forget that “I own a, b”", { words: " i own a b " }],
  ["`forget 1A2B3C`", { id: "1a2b3c" }],
  ["forget *1a2b3c*.", { id: "1a2b3c" }],
  ["Forget everything!", { all: true }],
])("%j deletes %j", (message, unwanted) => expect(unwantedIn(message)).toEqual(unwanted));

test("a reminder of a past event is not kept, and a rule that starts like one is", () => {
  for (const past of [
    "when checkout broke",
    "how we fixed it",
    "last time it paged",
    "the time we lost Redis",
  ])
    expect(factIn(`remember ${past}`)).toBeUndefined();
  for (const rule of ["when I need figures, use euros", "the time zone is UTC"])
    expect(factIn(`remember ${rule}`)?.text).toBe(rule);
});
