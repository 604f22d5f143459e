import { extname } from "node:path";
import { newId, TEAM } from "./identity.ts";

export interface Upload {
  name: string;
  mimetype?: string;
  data: Buffer;
}

export interface SlackFile {
  id: string;
  created: number;
  name: string;
  title: string;
  mimetype: string;
  filetype: string;
  user: string;
  size: number;
  mode: "hosted";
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
};

export class Files {
  readonly stored = new Map<string, StoredFile>();
  /** Uploads that have an address and are not completed yet. */
  readonly pending = new Map<string, { name: string; length: number; data?: Buffer }>();
  readonly #url: string;

  constructor(url: string) {
    this.#url = url;
  }

  add(user: string, { name, mimetype, data }: Upload, { id = newId("F"), title = name } = {}): SlackFile {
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
    };
    this.stored.set(id, { file, data });
    return file;
  }
}
