/** The whole of a stream, or undefined as soon as it has more than `limit` bytes. */
export async function readAtMost(
  stream: AsyncIterable<Uint8Array> | Uint8Array[],
  limit: number,
): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    if ((size += chunk.length) > limit) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
