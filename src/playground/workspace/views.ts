import { checkView, type ViewContent } from "../block-kit/check.ts";
import { SlackError } from "../slack-error.ts";
import { BOT, newId, TEAM } from "./identity.ts";

export type View = ViewContent & {
  id: string;
  hash: string;
  team_id: string;
  app_id: string;
  app_installed_team_id: string;
  bot_id: string;
  root_view_id: string;
  previous_view_id: string | null;
  state: { values: Record<string, Record<string, object>> };
};

function create(content: ViewContent, below: View[], id = newId("V")): View {
  return {
    ...content,
    id,
    hash: newId(""),
    team_id: TEAM.id,
    app_id: BOT.appId,
    app_installed_team_id: TEAM.id,
    bot_id: BOT.botId,
    root_view_id: below[0]?.id ?? id,
    previous_view_id: below.at(-1)?.id ?? null,
    state: { values: {} },
  };
}

function checkHash(view: View | undefined, hash?: string): void {
  if (hash && view && hash !== view.hash) throw new SlackError("hash_conflict");
}

/** Each person's App Home and stack of modals. */
export class Views {
  readonly #homes = new Map<string, View>();
  readonly #stacks = new Map<string, View[]>();
  readonly #changed: (user: string) => void;

  constructor(changed: (user: string) => void) {
    this.#changed = changed;
  }

  home(user: string): View | undefined {
    return this.#homes.get(user);
  }

  stack(user: string): View[] {
    return this.#stacks.get(user) ?? [];
  }

  publish(user: string, content: unknown, hash?: string): View {
    checkHash(this.home(user), hash);
    const view = create(checkView(content, "home"), [], this.home(user)?.id);
    this.#homes.set(user, view);
    this.#changed(user);
    return view;
  }

  open(user: string, content: unknown, below: View[] = []): View {
    const view = create(checkView(content, "modal"), below);
    this.#setStack(user, [...below, view]);
    return view;
  }

  push(user: string, content: unknown): View {
    const below = this.stack(user);
    if (below.length === 0) throw new SlackError("not_found");
    if (below.length >= 3) throw new SlackError("push_limit_reached");
    return this.open(user, content, below);
  }

  update(matches: (view: View) => boolean, content: unknown, hash?: string): View {
    for (const [user, stack] of this.#stacks) {
      const index = stack.findIndex(matches);
      if (index < 0) continue;
      checkHash(stack[index], hash);
      const view = create(checkView(content, "modal"), stack.slice(0, index), stack[index]?.id);
      this.#setStack(user, stack.with(index, view));
      return view;
    }
    for (const [user, home] of this.#homes) if (matches(home)) return this.publish(user, content, hash);
    throw new SlackError("not_found");
  }

  close(user: string, view: View, wholeStack: boolean): void {
    this.#setStack(user, wholeStack ? [] : this.stack(user).filter(({ id }) => id !== view.id));
  }

  #setStack(user: string, stack: View[]): void {
    this.#stacks.set(user, stack);
    this.#changed(user);
  }
}
