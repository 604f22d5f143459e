export const READS = { readOnlyHint: true, openWorldHint: true };

export function writes({ destructive, idempotent }: { destructive: boolean; idempotent: boolean }) {
  return {
    readOnlyHint: false,
    destructiveHint: destructive,
    idempotentHint: idempotent,
    openWorldHint: true,
  };
}
