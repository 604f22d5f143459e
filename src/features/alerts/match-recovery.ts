import type { Post } from "./alert-event.ts";
import { idOf, type KnownPost } from "./known-posts.ts";
import { disagree, withUsualNames, type Labels } from "./labels.ts";

/** Words that tell the state, or only join others. They differ between an alert and its recovery. */
const FILLER = new Set(
  `a again alarm alert alerting an and are as at auto automatically back been changed clear cleared critical down
  ended entered failed fixed for from has have healthy in incident is issue its longer monitor no normal now of okay on
  ongoing online open opened problem recovery restored returned state status stopped succeeded the to up was warn warning`.split(
    /\s+/,
  ),
);

type Said = { post: Post; labels: Labels };

/** What a post is about, apart from its particulars: the hosts, ids and fields that a recovery may leave out. */
function split({ post, labels }: Said): { subject: string[]; particulars: string[] } {
  const values = new Set(Object.values(labels).map((value) => value.toLowerCase()));
  values.delete(labels.alertname?.toLowerCase() ?? "");
  const words = post.anchors.filter((word) => !FILLER.has(word));
  const isParticular = (word: string): boolean => /\d/.test(word) || values.has(word);
  return { subject: words.filter((word) => !isParticular(word)), particulars: words.filter(isParticular) };
}

const within = (words: string[], { post }: Said): boolean => words.every((word) => post.words.includes(word));

/** The open post that a recovery is surely about, or else all those that it may be about. */
export function matchRecovery(
  recovery: Said,
  open: KnownPost[],
): { sure?: KnownPost; possible: KnownPost[] } {
  const said = split(recovery);
  const candidates = open
    .filter(({ labels }) => !disagree(withUsualNames(labels), withUsualNames(recovery.labels)))
    .map((known) => ({ known, ...split(known) }));
  const alike = candidates.filter(
    ({ known, subject, particulars }) =>
      within(subject, recovery) &&
      within(said.subject, known) &&
      [...said.subject, ...said.particulars].some((word) => known.post.words.includes(word)) &&
      (within(particulars, recovery) || within(said.particulars, known)),
  );
  const sure = [
    candidates.filter(({ known }) => idOf(known.post) === idOf(recovery.post)),
    alike,
    alike.filter(
      ({ known, particulars }) => within(particulars, recovery) && within(said.particulars, known),
    ),
  ].find((found) => found.length === 1)?.[0]?.known;
  if (sure) return { sure, possible: [] };

  const near = candidates.filter(({ known, subject }) => {
    const shared = said.subject.filter((word) => known.post.words.includes(word));
    return 2 * shared.length >= Math.min(said.subject.length, Math.max(1, subject.length));
  });
  return { possible: near.map(({ known }) => known) };
}
