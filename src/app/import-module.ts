/** Imports a user's file. A bundle cannot do that, so there bin/load.js supplies this function. */
export function importModule(url: string): Promise<unknown> {
  return import(url);
}
