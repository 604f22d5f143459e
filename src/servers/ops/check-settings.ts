import type { z } from "zod";
import { Catalogue, type Target } from "./catalogue.ts";
import { backendOf } from "./choose-backend.ts";
import { hasLabels } from "./labels.ts";
import { placeholderProblems } from "./placeholders.ts";
import type { Settings } from "./settings.ts";

type Report = (path: string[], message: string) => void;

/** Finds settings that are each well formed but do not fit together. */
export function checkSettings(settings: Settings, context: z.RefinementCtx): void {
  const report: Report = (path, message) => context.addIssue({ code: "custom", path, message });
  const { targets, environments } = new Catalogue(settings);
  const needs = (block: "github" | "pagerduty", used: unknown, path: string[]) => {
    if (used && !settings[block]) report(path, `Add ${block}.token to the settings`);
  };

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
  for (const [name, service] of Object.entries(settings.services)) {
    needs("pagerduty", service.pagerduty_service ?? service.on_call?.pagerduty_policy, ["services", name]);
  }
  for (const target of targets) {
    const path = ["services", target.service, "environments", target.environment];
    needs("github", target.github, [...path, "github"]);
    checkTarget(target, targets, settings, (below, message) => report([...path, ...below], message));
  }
}

function checkTarget(target: Target, targets: Target[], settings: Settings, report: Report): void {
  if (target.min_replicas > target.max_replicas) report(["min_replicas"], "Lower it, or raise max_replicas");
  if (target.error_rate_query && !settings.prometheus)
    report(["error_rate_query"], "Add prometheus.url to the settings");
  if (target.kubernetes?.context && !settings.kubeconfig) {
    report(["kubernetes", "context"], "Set kubeconfig to the file that holds this context");
  }
  if (target.commands.rollback_deploy && !backendOf("recent_deploys", target, settings)) {
    report(["commands"], "A rollback checks the current revision first. Add a recent_deploys command");
  }
  for (const { operation, message } of placeholderProblems(target.commands))
    report(["commands", operation], message);

  // Otherwise a silence approved for staging would also mute production.
  const covered = targets.find((other) => other !== target && hasLabels(other.labels, target.labels));
  if (covered && (settings.alertmanager ?? settings.prometheus)) {
    report(["labels"], `These labels also match ${covered.title}. Add a label that tells them apart`);
  }
}
