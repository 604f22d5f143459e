/** Replaces lone surrogates. A server can leave one when it cuts its own text, and a model API refuses any request with one. */
export function wellFormed(json: string): string {
  if (!json.includes("\\ud")) return json;
  // Only lone surrogates are escaped like this. A doubled backslash is matched so that it is stepped over.
  return json.replace(/\\(?:(\\)|ud[89a-f]..)/g, (whole, doubled) => (doubled ? whole : "\ufffd"));
}
