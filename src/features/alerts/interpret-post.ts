import type { AppPost } from "../../core/outlet.ts";
import type { AlertEvent } from "./alert-event.ts";
import { idOf, type KnownPost, type PostLookUp } from "./known-posts.ts";
import { PLACE_LABELS, withUsualNames } from "./labels.ts";
import { matchRecovery } from "./match-recovery.ts";
import { LONGEST_POST, readPost, wordsOf } from "./read-post.ts";
import { TAKEN } from "./read-status.ts";

interface Interpretation {
  events: AlertEvent[];
  /** The post that this one makes known, or changes. */
  known?: KnownPost;
}

/** What an app's post, reply or edit means, in the light of the posts before it. */
export async function interpretPost(
  post: AppPost,
  resolvedWords: string[],
  earlier: PostLookUp,
): Promise<Interpretation> {
  const events = readPost(post, resolvedWords);
  const [first] = events;
  if (!first?.post) return { events: [] };
  const { says } = first.post;
  const isReply = post.place.thread !== post.place.message;
  const parent = isReply || post.edited ? await earlier.at(post.place.thread) : undefined;
  if (parent && parent.botId !== post.botId) return { events: [] };

  const own: KnownPost = {
    post: first.post,
    text: post.text.slice(0, LONGEST_POST),
    botId: post.botId,
    labels: events.length === 1 ? first.labels : {},
  };
  const fires = events.some(({ status }) => status === "firing");
  if (first.labels.alertname) return { events, known: fires && !isReply ? own : undefined };

  /** The alerts of an earlier post, as this one now reports them. */
  const restate = (known: KnownPost, change: Partial<AlertEvent>, by = known.post): AlertEvent[] => {
    const alerts = readPost({ ...post, text: known.text, green: false }, resolvedWords);
    return namedIn(post.text, alerts).map((alert, index) => ({
      ...alert,
      id: `${post.id}:${idOf(known.post)}:${index}`,
      post: by,
      ...change,
    }));
  };
  const mayEnd = (known: KnownPost): AlertEvent[] => restate(known, { status: "resolved", unsure: true });
  const end = (known: KnownPost): Interpretation => {
    const endings = restate(known, { status: "resolved" }, { ...known.post, allResolved: isWhole(known) });
    return {
      events: endings,
      known: isWhole(known) ? { ...known, over: post.edited ? "edit" : "post" } : known,
    };
  };
  const isWhole = (known: KnownPost): boolean => {
    const alerts = readPost({ ...post, text: known.text }, resolvedWords);
    return namedIn(post.text, alerts).length === alerts.length;
  };
  const ends = (known: KnownPost): boolean =>
    says === "resolved" || (says === "better" && known.post.says !== says);

  if (parent) {
    if (ends(parent)) return end(parent);
    if (isReply ? says === "firing" : parent.over === "edit" && says !== "better") {
      const again = { ...parent.post, place: post.place };
      return { events: restate(parent, { status: "firing" }, again), known: { ...parent, over: undefined } };
    }
    return {
      events: says === "firing" || (says === "unsaid" && TAKEN.test(post.text)) ? [] : mayEnd(parent),
    };
  }
  if (isReply && fires) return { events: [] };
  const known = fires && !post.edited ? own : undefined;
  // The titles of Alertmanager and Grafana keep their name, so their group can tell what they end.
  if (first.post.size !== undefined || says === "firing" || says === "unsaid") return { events, known };

  const { sure, possible } = matchRecovery(own, await earlier.open());
  if (sure && ends(sure)) return end(sure);
  // A post that is not plainly a recovery must not cast doubt on its own repeats, or on those of its like.
  const candidates = (sure ? [sure] : possible).filter((each) => !fires || each.post.says !== says);
  return { events: [...candidates.flatMap(mayEnd), ...events], known };
}

/** Of a post's alerts, those whose host or service a text names, or all if it names none. */
function namedIn(text: string, alerts: AlertEvent[]): AlertEvent[] {
  const words = wordsOf(text);
  const scores = alerts.map(({ name, labels }) => {
    const usual = withUsualNames(labels);
    const names = [name, ...PLACE_LABELS.flatMap((label) => usual[label] ?? [])];
    return names.filter((each) => words.includes(each.toLowerCase())).length;
  });
  const best = Math.max(...scores);
  return alerts.filter((_, index) => scores[index] === best);
}
