/** For the APIs that are always sent a limit. */
export const DEFAULT_OUTPUT_TOKENS = 16_384;

export interface ModelSettings {
  name: string;
  maxOutputTokens?: number;
  thinking?: "low" | "medium" | "high" | "xhigh";
  temperature?: number;
  /** The longest silence before or within a reply, in milliseconds. */
  timeout: number;
}

export interface EndpointSettings extends ModelSettings {
  /** Such as `http://localhost:11434/v1`. */
  url: string;
  apiKey?: string;
  /** Where an admin sets the key. */
  keySetting: string;
  headers?: Record<string, string>;
}
