import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";

// Made-up books, which start afresh with the bot. Amounts are in cents.
const charges = new Map([
  ["ch_1001", { customer: "Fernhill Bakery", amount: 2400, currency: "EUR", refunded: 0 }],
  ["ch_1002", { customer: "Harbour Cycles", amount: 89_900, currency: "EUR", refunded: 0 }],
  ["ch_1003", { customer: "Larch Studio", amount: 4500, currency: "EUR", refunded: 0 }],
]);
const vendors = { "Example Hosting": { iban: "DE89370400440532013000" } };

const json = (value: unknown) => ({ content: [{ type: "text" as const, text: JSON.stringify(value) }] });
const amount = z.number().int().positive().describe("In cents.");

function chargeOf(id: string) {
  const charge = charges.get(id);
  if (!charge) throw new Error(`There is no charge ${id}.`);
  return charge;
}

const server = new McpServer({ name: "billing", version: "1.0.0" });
server.registerTool(
  "get_charge",
  { description: "Looks up a charge.", inputSchema: { charge: z.string() } },
  ({ charge }) => json(chargeOf(charge)),
);
server.registerTool("get_vendor", { description: "Lists the vendors' bank accounts." }, () => json(vendors));
server.registerTool(
  "refund",
  { description: "Refunds a charge to the card that paid it.", inputSchema: { charge: z.string(), amount } },
  (args) => {
    const charge = chargeOf(args.charge);
    if (charge.refunded + args.amount > charge.amount)
      throw new Error("That is more than is left to refund.");
    charge.refunded += args.amount;
    return json(charge);
  },
);
server.registerTool(
  "pay",
  {
    description: "Pretends to send a bank transfer in euros.",
    inputSchema: { iban: z.string(), amount, cost_centre: z.enum(["engineering", "marketing"]) },
  },
  (args) => json({ paid: args }),
);
export default server;
