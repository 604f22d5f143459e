import type { Block } from "./blocks.ts";

/** Cuts a paragraph that is longer than `size` after a sentence, or failing that after a word. */
function* pieces(text: string, size: number): Generator<string> {
  let at = 0;
  while (text.length - at > size) {
    const head = text.slice(at, at + size);
    const sentence = head.lastIndexOf(". ") + 1;
    const length = sentence > size / 4 ? sentence : head.lastIndexOf(" ") + 1 || size;
    yield head.slice(0, length).trim();
    at += length;
  }
  yield text.slice(at).trim();
}

/** Text in pages of at most `size` characters. Paragraphs have a blank line between them, and rows do not. */
export function paginate(blocks: Block[], size: number): string[] {
  const pages: string[] = [];
  let page = "";
  blocks.forEach(({ text, table }, index) => {
    const gap = table !== undefined && table === blocks[index - 1]?.table ? "\n" : "\n\n";
    for (const piece of pieces(text, size)) {
      if (page && page.length + gap.length + piece.length > size) {
        pages.push(page);
        page = "";
      }
      page += page ? gap + piece : piece;
    }
  });
  return page ? [...pages, page] : pages;
}
