import type { z } from "zod";
import { Catalogue, isPattern, type Target } from "./catalogue.ts";
import { backendOf } from "./choose-backend.ts";
import { indexByLabels } from "./labels.ts";
import { placeholderProblems } from "./placeholders.ts";
import type { Settings } from "./settings.ts";

type Report = (path: string[], message: string) => void;

/** Finds settings that are each well formed but do not fit together. */
export function checkSettings(settings: Settings, context: z.RefinementCtx): void {
  const report: Report = (path, message) => context.addIssue({ code: "custom", path, message });
  const { configured, templates, environments } = new Catalogue(settings);
  const needs = (block: "github" | "pagerduty", used: unknown, path: string[]) => {
    if (used && !settings[block]) report(path, `Add ${block}.token to the settings`);
  };

  if (Object.keys(settings.services).length === 0 && !settings.discover)
    report(["services"], "Add at least one service, as docs/ops-server.md shows");
  if (settings.discover && templates.length === 0)
    report(
      ["discover"],
      "Say where to look: add environments, and kubernetes.namespace to each or to defaults",
    );
  if (settings.default_environment && !environments.includes(settings.default_environment)) {
    report(
      ["default_environment"],
      `No service has this environment. Use one of: ${environments.join(", ")}`,
    );
  }
  if (!settings.prometheus && Object.keys(settings.signals).length > 0)
    report(["signals"], "Add prometheus.url to the settings");
  needs("github", settings.tickets, ["tickets"]);
  needs("pagerduty", settings.on_call?.pagerduty_policy, ["on_call"]);
  const withEnvironment = new Set(configured.map(({ service }) => service));
  for (const [name, service] of Object.entries(settings.services)) {
    needs("pagerduty", service.pagerduty_service ?? service.on_call?.pagerduty_policy, ["services", name]);
    if (!withEnvironment.has(name))
      report(["services", name, "environments"], "Add an environment, such as production");
    if (isPattern(name) && !settings.discover)
      report(["services", name], "A pattern matches services that are discovered. Add discover: true");
  }
  const [configuredWith, templatesWith] = [indexByLabels(configured), indexByLabels(templates)];
  // A flaw in the defaults is in every service, and is reported once.
  const seen = new Set<string>();
  for (const target of [...configured, ...templates]) {
    const isOwn = target.writable && settings.services[target.service]?.environments;
    const path = [...(isOwn ? ["services", target.service] : []), "environments", target.environment];
    const alike = (target.writable ? configuredWith : templatesWith)(target.labels);
    needs("github", target.github, [...path, "github"]);
    checkTarget(target, alike, settings, (below, message) => {
      const key = [...path, ...below].join(".");
      if (isOwn || !seen.has(key)) report([...path, ...below], message);
      seen.add(key);
    });
  }
}

/** `alike` are the targets that have all of its labels. */
function checkTarget(target: Target, alike: Target[], settings: Settings, report: Report): void {
  if (target.min_replicas > target.max_replicas) report(["min_replicas"], "Lower it, or raise max_replicas");
  if (target.error_rate_query && !settings.prometheus)
    report(["error_rate_query"], "Add prometheus.url to the settings");
  if (target.kubernetes && !target.kubernetes.namespace) report(["kubernetes"], "Add namespace");
  if (isPattern(target.service)) {
    if (target.kubernetes && !isPattern(target.kubernetes.deployment))
      report(["kubernetes", "deployment"], "Use {service} in it, or leave it out");
    if (!Object.values(target.labels).some(isPattern)) report(["labels"], "Use {service} in one of them");
  }
  if (target.kubernetes?.context && !settings.kubeconfig) {
    report(["kubernetes", "context"], "Set kubeconfig to the file that holds this context");
  }
  if (target.commands.rollback_deploy && !backendOf("recent_deploys", target, settings)) {
    report(["commands"], "A rollback checks the current revision first. Add a recent_deploys command");
  }
  for (const { operation, message } of placeholderProblems(target.commands))
    report(["commands", operation], message);

  // Otherwise a silence approved for staging would also mute production.
  const covered = alike.find((other) => other !== target);
  if (covered && (settings.alertmanager ?? settings.prometheus)) {
    report(["labels"], `These labels also match ${covered.title}. Add a label that tells them apart`);
  }
}
