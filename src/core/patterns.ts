import picomatch from "picomatch";

/** Tests a tool's name against patterns in which `*` stands for any characters. */
export function nameMatcher(patterns: readonly string[]): (name: string) => boolean {
  // A tool's name is no path, so a slash or a leading dot in one is an ordinary character.
  const flat = (text: string): string => text.replaceAll("/", "\u2215");
  const matches = picomatch(patterns.map(flat), { dot: true, nonegate: true });
  return (name) => matches(flat(name));
}
