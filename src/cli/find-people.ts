import type { UsersListResponse } from "@slack/web-api";
import { Problem } from "../core/errors.ts";
import { didYouMean } from "../core/words.ts";
import { NO_DEADLINE, type SlackApi } from "../doors/slack/api.ts";

type Member = NonNullable<UsersListResponse["members"]>[number] & { is_stranger?: boolean };

const fold = (name: string): string =>
  name
    .normalize("NFD")
    .replace(/\p{M}|^\s*@/gu, "")
    .trim()
    .toLowerCase();

function namesOf({ id, name, real_name, profile }: Member): string[] {
  return [id, name, real_name, profile?.display_name, profile?.email].flatMap((each) =>
    each ? [fold(each)] : [],
  );
}

/** Finds full members by name, handle or id. A name that fits several is an error: an approver is never guessed. */
export async function findPeople(api: SlackApi, wanted: string[]): Promise<{ id: string; name: string }[]> {
  const members = (await api.list<Member>("users.list", "members", {}, NO_DEADLINE)).filter(
    (each) => !each.deleted && !each.is_bot && !each.is_restricted && !each.is_stranger,
  );
  return wanted.map((typed) => {
    const exact = members.filter((member) => namesOf(member).includes(fold(typed)));
    const found =
      exact.length > 0
        ? exact
        : members.filter((member) => namesOf(member).some((name) => name.split(" ").includes(fold(typed))));
    const [first] = found;
    if (first?.id && found.length === 1) return { id: first.id, name: first.real_name ?? typed };
    if (first)
      throw new Problem(
        "several_people",
        `"${typed}" could be ${found.map(({ real_name, id }) => `${real_name} (${id})`).join(" or ")}. Give the id.`,
      );
    const names = members.map(({ real_name = "" }) => real_name);
    throw new Problem(
      "no_person",
      `No full member of this workspace is called "${typed}".${didYouMean(typed, names)}`,
    );
  });
}
