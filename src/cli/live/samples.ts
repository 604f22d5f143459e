import { randomInt } from "node:crypto";
import { newCardId, type Approval, type ApprovalStatus } from "../../core/approval.ts";
import type { FileContent } from "../../core/files.ts";
import type { Place } from "../../core/request.ts";
import { renderChart, type Chart, type Exhibit } from "../../present/index.ts";

const BIRDS = ["heron", "egret", "falcon", "magpie", "osprey", "puffin", "raven", "toucan"];

/** Easy to read, and too rare to guess. */
export function newCodeWord(): string {
  return `${BIRDS[randomInt(BIRDS.length)]}-${randomInt(1000, 10_000)}`;
}

export function sampleChart(title: string): Chart {
  const series = [{ name: "Sample", values: [1, 3, 2] }];
  return {
    type: "bar",
    title,
    xLabel: "Day",
    labels: ["Mon", "Tue", "Wed"],
    series,
    style: { format: "number" },
  };
}

export const SAMPLE_TABLE: Exhibit["table"] = {
  columns: [
    { label: "Day", align: "left" },
    { label: "Sample", align: "right" },
  ],
  rows: [[{ text: "Mon" }, { text: "1" }]],
};

export async function samplePng(word: string): Promise<FileContent> {
  const data = await renderChart(sampleChart(`The code word is ${word}`));
  return { name: "sample.png", mimeType: "image/png", data };
}

export function sampleCsv(word: string): FileContent {
  return { name: "sample.csv", mimeType: "text/csv", data: Buffer.from(`word,price\r\n${word},5 €\r\n`) };
}

/** One page with one line of text. */
export function samplePdf(word: string): FileContent {
  const text = `BT /F 24 Tf 72 700 Td (The code word is ${word}) Tj ET`;
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
    "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources << /Font << /F 5 0 R >> >> >>",
    `<< /Length ${text.length} >>\nstream\n${text}\nendstream`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
  ];
  let body = "%PDF-1.4\n";
  let offsets = "0000000000 65535 f \n";
  for (const [index, object] of objects.entries()) {
    offsets += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const size = objects.length + 1;
  const end = `xref\n0 ${size}\n${offsets}trailer\n<< /Size ${size} /Root 1 0 R >>\nstartxref\n${body.length}\n%%EOF\n`;
  return { name: "sample.pdf", mimeType: "application/pdf", data: Buffer.from(body + end) };
}

/** The approvals of one card. They are never stored, so their buttons can run nothing. The bot plays every person. */
export function sampleApprovals(statuses: ApprovalStatus[], place: Place, bot: string): Approval[] {
  const [card, now] = [newCardId(statuses.length), Date.now()];
  const reason = "This is a sample, and runs nothing.";
  return statuses.map((status, index) => ({
    id: `${card}.${index}`,
    thread: card,
    run: card,
    call: card,
    agent: "doctor",
    place,
    requester: { kind: "person", id: bot },
    editors: [],
    tool: "self_test.sample",
    toolVersion: "1",
    args: { sample: true },
    fingerprint: card,
    needs: [
      { source: "the self-test", reason, approvers: [bot], quorum: 1, selfApproval: false, grant: 60_000 },
    ],
    previews: [{ tool: "self_test.preview", ok: true, text: "Nothing would change." }],
    createdAt: now,
    expiresAt: now + 60_000,
    status,
    votes: status === "pending" ? [] : [{ by: bot, at: now, needs: [0] }],
    by: bot,
  }));
}
