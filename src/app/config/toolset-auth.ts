import { z } from "zod";
import { isObject } from "../../core/json.ts";
import { either, listOf, flag, section, text } from "../../features/config-values.ts";

/** Text, or the file that holds it. */
export const secret = either(isObject, text, section({ file: z.string("Write the path of the file.") }));
export type SecretConfig = z.output<typeof secret>;

export const address = z
  .url({ protocol: /^https?$/, error: "Write an http or https URL." })
  .refine((url) => !/^[^/]*\/\/[^/?#]*@/.test(url), "Give the user and password under `auth: { basic: … }`.");

export const headerName = z.string().regex(/^[\w-]+$/, "Write a header's name, such as X-API-Key.");

const oauthKeys = {
  send_resource: flag.optional(),
  client_secret: secret.optional(),
  scopes: listOf(text).optional(),
  issuer: address.optional(),
  token_url: address.optional(),
};

const NAME_THE_ISSUER =
  "Give `issuer` or `token_url`. Otherwise the server would choose who gets the secret.";

const oauth = section({
  client_id: text,
  ...oauthKeys,
  private_key: secret.optional(),
  audience: text.optional(),
})
  .refine(
    (given) => !given.client_secret !== !given.private_key,
    "Give either `client_secret` or `private_key`.",
  )
  .refine((given) => given.issuer ?? given.token_url, NAME_THE_ISSUER);

const perUser = section({ client_id: text.optional(), ...oauthKeys, authorization_url: address.optional() })
  .refine(
    (given) => !given.token_url === !given.authorization_url,
    "Give both `authorization_url` and `token_url`.",
  )
  .refine(
    (given) => given.client_id ?? !(given.client_secret ?? given.token_url),
    "Give the `client_id` too.",
  )
  .refine((given) => !given.client_secret || (given.issuer ?? given.token_url), NAME_THE_ISSUER);

const KINDS = {
  bearer: secret.optional(),
  basic: section({ username: text, password: secret }).optional(),
  api_key: secret.optional(),
  oauth: oauth.optional(),
  google: section({ audience: text.optional() }).optional(),
  per_user: perUser.optional(),
};

/** The kinds that need no settings may be written as one word. */
export const auth = z.preprocess(
  (value) => {
    const word = typeof value === "string" ? value.trim().toLowerCase().replace(/[- ]/, "_") : "";
    return word === "google" || word === "per_user" ? { [word]: {} } : value;
  },
  section({ ...KINDS, header: headerName.optional() })
    .refine(
      (given) => Object.keys(KINDS).filter((kind) => kind in given).length === 1,
      `Give exactly one of: ${Object.keys(KINDS).join(", ")}.`,
    )
    .refine(
      (given) => !given.header || (given.api_key ?? given.google),
      "`header` goes with `api_key` or `google`.",
    ),
);

export type AuthConfig = z.output<typeof auth>;
