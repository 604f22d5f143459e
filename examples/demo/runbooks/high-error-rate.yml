on: HighErrorRate
with: { service: "{{ labels.service }}", environment: "{{ labels.environment }}" }
steps:
  - get: { health: ops.check_service_health, errors: ops.error_rate, deploys: ops.recent_deploys }
  # An alert comes with triage's verdict. Started by hand, the runbook goes by its own reads.
  - if: >-
      verdict != null
      ? verdict.fix == "rollback_deploy" && verdict.args.expected_revision == deploys.current_revision
      : errors.percent >= 1 && deploys.age_minutes < 30 && deploys.previous_revision != null
    call: ops.rollback_deploy
    with:
      to_revision: "{{ deploys.previous_revision }}"
      expected_revision: "{{ deploys.current_revision }}"
  - wait: 5m
    every: 3s
    get: { errors: ops.error_rate }
    until: errors.percent < 1
  - if: errors.percent < 1
    end: "**{{ labels.service }} has recovered:** its error rate is down to {{ errors.percent }}%."
  - call: ops.create_ticket
    with: { severity: sev2, title: "{{ labels.service }} has not recovered" }
