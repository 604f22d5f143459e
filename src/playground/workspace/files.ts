import { extname } from "node:path";
import { newId, TEAM } from "./identity.ts";

export interface Upload {
  name: string;
  mimetype?: string;
  data: Buffer;
  /** Makes it an email, as Slack shows one that was sent to a channel. */
  email?: Email;
}

interface Email {
  subject: string;
  from: { name: string; address: string }[];
  plain_text: string;
}

export interface SlackFile extends Partial<Email> {
  id: string;
  created: number;
  name: string;
  title: string;
  mimetype: string;
  filetype: string;
  user: string;
  size: number;
  mode: "hosted" | "email";
  file_access: "visible";
  url_private: string;
  url_private_download: string;
  permalink: string;
}

export interface StoredFile {
  file: SlackFile;
  data: Buffer;
}

const MIME_TYPES: Record<string, string> = {
  csv: "text/csv",
  gif: "image/gif",
  jpeg: "image/jpeg",
  jpg: "image/jpeg",
  json: "application/json",
  md: "text/markdown",
  pdf: "application/pdf",
  png: "image/png",
  svg: "image/svg+xml",
  txt: "text/plain",
  xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
};

export class Files {
  readonly stored = new Map<string, StoredFile>();
  /** Uploads that have an address and are not completed yet. */
  readonly pending = new Map<string, { name: string; length: number; data?: Buffer }>();
  readonly #url: string;

  constructor(url: string) {
    this.#url = url;
  }

  add(
    user: string,
    { name, mimetype, data, email }: Upload,
    { id = newId("F"), title = name } = {},
  ): SlackFile {
    const filetype = extname(name).slice(1).toLowerCase();
    const folder = `${this.#url}/files-pri/${TEAM.id}-${id}`;
    const file: SlackFile = {
      id,
      created: Math.floor(Date.now() / 1000),
      name,
      title,
      mimetype: mimetype || (MIME_TYPES[filetype] ?? "application/octet-stream"),
      filetype,
      user,
      size: data.length,
      mode: "hosted",
      file_access: "visible",
      url_private: `${folder}/${encodeURIComponent(name)}`,
      url_private_download: `${folder}/download/${encodeURIComponent(name)}`,
      permalink: `${this.#url}/page/files/${id}`,
      ...(email && { ...email, mode: "email", filetype: "email", mimetype: "text/html" }),
    };
    this.stored.set(id, { file, data });
    return file;
  }
}
