import { AgentCard } from "@a2a-js/sdk";

/** What the config says of an agent for other agents to read. Neither its tools nor its instruction are in it. */
export interface Profile {
  name?: string;
  description?: string;
  skills: { name: string; description: string; tags: string[]; examples: string[] }[];
}

const DESCRIPTION = "Answers requests with a team's own systems. People approve risky actions in Slack.";

function commonFields(
  { name = "Countersign", description = DESCRIPTION, skills }: Profile,
  url: string,
): object {
  const stated =
    skills.length > 0 ? skills : [{ name: "Answer requests", description, tags: [], examples: [] }];
  return {
    name,
    description,
    version: "1.0.0",
    supportedInterfaces: ["1.0", "0.3"].map((protocolVersion) => ({
      url,
      protocolBinding: "JSONRPC",
      protocolVersion,
    })),
    capabilities: { streaming: true, pushNotifications: false },
    defaultInputModes: ["text/plain", "application/json"],
    defaultOutputModes: ["text/plain", "text/markdown", "application/json"],
    skills: stated.map((skill) => {
      const id = skill.name
        .trim()
        .toLowerCase()
        .replace(/[^\p{L}\p{N}]+/gu, "-");
      return { ...skill, id, tags: skill.tags.length > 0 ? skill.tags : [id] };
    }),
  };
}

export function agentCard(profile: Profile, url: string): AgentCard {
  return AgentCard.fromJSON({
    ...commonFields(profile, url),
    securitySchemes: { bearer: { httpAuthSecurityScheme: { scheme: "Bearer" } } },
    securityRequirements: [{ schemes: { bearer: { list: [] } } }],
  });
}

/** The same card as version 0.3 writes it. The SDK converts one only inside its Express router. */
export function legacyCard(profile: Profile, url: string): object {
  return {
    ...commonFields(profile, url),
    protocolVersion: "0.3.0",
    url,
    preferredTransport: "JSONRPC",
    securitySchemes: { bearer: { type: "http", scheme: "bearer" } },
    security: [{ bearer: [] }],
  };
}
