/** Environment variables, from the process and from `.env`. */
export type Environment = Readonly<Record<string, string | undefined>>;
