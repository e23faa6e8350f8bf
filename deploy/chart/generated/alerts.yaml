# Written by `npm run chart:sync` from src/install/.
# Prometheus alert rules. docs/operations.md says what to do about each.
groups:
  - name: sluice
    rules:
      - alert: SluiceDown
        expr: absent(sluice_ready == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No replica of Sluice is ready and being scraped, so the writes that it judges may be refused.
      - alert: SluiceReplicaNotReady
        expr: sluice_ready == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is not ready. Its /readyz says why."
      - alert: SluiceReviewsFailing
        expr: |
          sum by (job) (rate(sluice_reviews_total{verdict=~"error|timeout"}[5m]))
            / sum by (job) (rate(sluice_reviews_total[5m])) > 0.01
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value | humanizePercentage }} of reviews are refused by a fault or a timeout."
      - alert: SluiceReviewsAbandoned
        expr: |
          sum by (job) (rate(sluice_reviews_abandoned_total[5m]))
            / (sum by (job) (rate(sluice_reviews_abandoned_total[5m])) + sum by (job) (rate(sluice_reviews_total[5m]))) > 0.01
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "Callers give up on {{ $value | humanizePercentage }} of reviews before the answer."
      - alert: SluicePluginFailing
        # A replica stays ready while a plugin fails, and a rare one is lost in the share of all reviews.
        expr: |
          sum by (job, plugin) (rate(sluice_plugin_calls_total{result="error"}[5m]))
            / sum by (job, plugin) (rate(sluice_plugin_calls_total{result!~"exempted|skipped"}[5m])) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The plugin {{ $labels.plugin }} fails in {{ $value | humanizePercentage }} of its calls."
      - alert: SluicePluginTimingOut
        expr: sum by (job, plugin) (rate(sluice_timeouts_total{plugin!=""}[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Reviews keep reaching their deadline in the plugin {{ $labels.plugin }}."
      - alert: SluiceOverloaded
        expr: sum by (job) (rate(sluice_reviews_total{verdict="overloaded"}[2m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Reviews are being refused with 429.
      - alert: SluiceSlow
        expr: histogram_quantile(0.99, sum by (job, le) (rate(sluice_review_duration_seconds_bucket[5m]))) > 0.5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The slowest 1% of reviews take more than half a second.
      - alert: SluiceWorkersReplaced
        # A series appears with its first count, which increase() does not see.
        expr: |
          increase(sluice_worker_replacements_total[15m]) > 0
            or (sluice_worker_replacements_total unless sluice_worker_replacements_total offset 15m)
        labels: { severity: warning }
        annotations:
          summary: "A worker was replaced: {{ $labels.cause }}, in the plugin {{ $labels.plugin }}."
      - alert: SluiceControllerFailing
        expr: |
          sum by (job, plugin) (rate(sluice_controller_reconciles_total{result=~"error|timeout"}[10m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The controller of {{ $labels.plugin }} keeps failing."
      - alert: SluiceBackgroundReplaced
        expr: increase(sluice_background_replacements_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "The background thread of {{ $labels.plugin }} was replaced: {{ $labels.cause }}."
      - alert: SluiceSnapshotAging
        expr: sluice_snapshot_age_seconds > 120 unless sluice_snapshot_forbidden == 1
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has had no word of {{ $labels.resource }} for two minutes."
      - alert: SluiceSnapshotUnusable
        expr: sluice_snapshot_usable == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot use {{ $labels.resource }}, so the plugins that read it fail."
      - alert: SluiceObjectsOversized
        expr: sluice_snapshot_oversized_objects > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Some {{ $labels.resource }} are too large for the snapshot, so the reviews that read them fail."
      - alert: SluiceIndexUnusable
        expr: sluice_snapshot_index_usable == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot use the index {{ $labels.index }}, so the reviews that need it fail."
      - alert: SluiceObjectsUnindexed
        expr: sluice_snapshot_unindexed_objects > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The index {{ $labels.index }} has left out some {{ $labels.resource }}, so its plugin misses them."
      - alert: SluiceConfigNotInForce
        expr: sluice_config_current == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} still judges by an earlier config."
      - alert: SluicePlanNotShared
        expr: min by (job) (sluice_plan_shared) == 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The replicas hold different policies, so the new ones are not registered and judge nothing.
      - alert: SluiceLogLinesDropped
        expr: increase(sluice_log_lines_dropped_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} drops log lines."
      - alert: SluiceCertificateExpiring
        expr: sluice_certificate_expiry_timestamp_seconds - time() < 7 * 86400
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: "The certificate of {{ $labels.instance }} expires within a week, and has not been renewed."
      - alert: SluiceNoLeader
        expr: max by (job) (sluice_leader) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: No replica holds the Lease, so the webhook configurations are not kept in step.
