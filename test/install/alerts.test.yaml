# For `promtool test rules`. Each case has a healthy series beside the one that must fire.
rule_files: [../../deploy/observability/alerts.yaml]
tests:
  - name: replicas fail one after the other
    interval: 1m
    input_series:
      - { series: 'sluice_ready{instance="a"}', values: 1 0x30 }
      - { series: 'sluice_ready{instance="b"}', values: 1x10 0x20 }
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples: [{ labels: '{alertname="SluiceReplicaNotReady", instance="a"}', value: 1 }]
    alert_rule_test:
      - alertname: SluiceDown
        eval_time: 14m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: No replica of Sluice is ready and being scraped, so the writes that it judges may be refused.
  - name: callers give up on every review, so none is answered
    interval: 1m
    input_series:
      - { series: sluice_ready, values: 1x20 }
      - { series: 'sluice_reviews_total{verdict="allowed"}', values: 5x20 }
      - { series: sluice_reviews_abandoned_total, values: 0+10x20 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{alertname="SluiceReviewsAbandoned"}', value: 1 }]
  - name: each fault fires its own alert, and only where it is
    interval: 1m
    input_series:
      - { series: 'sluice_ready{job="well"}', values: 1x30 }
      - { series: 'sluice_reviews_total{job="well", verdict="denied"}', values: 0+1000x30 }
      - { series: 'sluice_reviews_total{job="well", verdict="error"}', values: 0+1x30 }
      - { series: 'sluice_reviews_total{job="well", verdict="overloaded"}', values: 7x30 }
      - { series: 'sluice_reviews_total{job="ill", verdict="allowed"}', values: 0+1000x30 }
      - { series: 'sluice_reviews_total{job="ill", verdict="timeout"}', values: 0+50x30 }
      - { series: 'sluice_reviews_total{job="ill", verdict="overloaded"}', values: 0+5x30 }
      - { series: 'sluice_review_duration_seconds_bucket{job="well", le="0.1"}', values: 0+100x30 }
      - { series: 'sluice_review_duration_seconds_bucket{job="well", le="+Inf"}', values: 0+100x30 }
      - { series: 'sluice_review_duration_seconds_bucket{job="ill", le="1"}', values: 0+100x30 }
      - { series: 'sluice_review_duration_seconds_bucket{job="ill", le="+Inf"}', values: 0+100x30 }
      - { series: 'sluice_worker_replacements_total{job="well"}', values: 1x30 }
      - { series: 'sluice_worker_replacements_total{job="ill"}', values: _x20 1x10 }
      - { series: 'sluice_snapshot_age_seconds{job="well"}', values: 60x30 }
      - { series: 'sluice_snapshot_age_seconds{job="ill"}', values: 0+60x30 }
      - { series: 'sluice_snapshot_usable{job="well"}', values: 1x30 }
      - { series: 'sluice_snapshot_usable{job="ill"}', values: 0x30 }
      - { series: 'sluice_snapshot_oversized_objects{job="well"}', values: 0x30 }
      - { series: 'sluice_snapshot_oversized_objects{job="ill"}', values: 1x30 }
      - { series: 'sluice_snapshot_index_usable{job="well"}', values: 1x30 }
      - { series: 'sluice_snapshot_index_usable{job="ill"}', values: 0x30 }
      - { series: 'sluice_snapshot_unindexed_objects{job="well"}', values: 0x30 }
      - { series: 'sluice_snapshot_unindexed_objects{job="ill"}', values: 1x30 }
      - { series: 'sluice_certificate_expiry_timestamp_seconds{job="well"}', values: 3888000x30 }
      - { series: 'sluice_certificate_expiry_timestamp_seconds{job="ill"}', values: 86400x30 }
      - { series: 'sluice_leader{job="well", instance="a"}', values: 1x30 }
      - { series: 'sluice_leader{job="well", instance="b"}', values: 0x30 }
      - { series: 'sluice_leader{job="ill"}', values: 0x30 }
      - { series: 'sluice_reviews_abandoned_total{job="well"}', values: 0+1x30 }
      - { series: 'sluice_reviews_abandoned_total{job="ill"}', values: 0+50x30 }
      - { series: 'sluice_plugin_calls_total{job="well", plugin="a", result="allowed"}', values: 0+1000x30 }
      - { series: 'sluice_plugin_calls_total{job="well", plugin="a", result="error"}', values: 0+1x30 }
      - { series: 'sluice_plugin_calls_total{job="ill", plugin="a", result="allowed"}', values: 0+1000x30 }
      - { series: 'sluice_plugin_calls_total{job="ill", plugin="b", result="skipped"}', values: 0+1000x30 }
      - { series: 'sluice_plugin_calls_total{job="ill", plugin="b", result="error"}', values: 0+1x30 }
      - { series: 'sluice_timeouts_total{job="well", plugin="a"}', values: 0x20 1x10 }
      - { series: 'sluice_timeouts_total{job="ill", plugin="a"}', values: 0+1x30 }
      - { series: 'sluice_controller_reconciles_total{job="well", plugin="a", result="error"}', values: 0x20 1x10 }
      - { series: 'sluice_controller_reconciles_total{job="ill", plugin="a", result="error"}', values: 0+2x30 }
      - { series: 'sluice_background_replacements_total{job="well", plugin="a", cause="exit"}', values: 1x30 }
      - { series: 'sluice_background_replacements_total{job="ill", plugin="a", cause="exit"}', values: 0x20 1x10 }
      - { series: 'sluice_snapshot_forbidden{job="ill"}', values: 0x30 }
      - { series: 'sluice_snapshot_age_seconds{job="well", resource="barred"}', values: 0+60x30 }
      - { series: 'sluice_snapshot_forbidden{job="well", resource="barred"}', values: 1x30 }
      - { series: 'sluice_plan_shared{job="well"}', values: 1x15 0x15 }
      - { series: 'sluice_plan_shared{job="ill"}', values: 0x30 }
      - { series: 'sluice_config_current{job="well"}', values: 1x20 0x10 }
      - { series: 'sluice_config_current{job="ill"}', values: 0x30 }
      - { series: 'sluice_log_lines_dropped_total{job="well"}', values: 9x30 }
      - { series: 'sluice_log_lines_dropped_total{job="ill"}', values: 0x20 9x10 }
    promql_expr_test:
      - expr: count by (alertname, job) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - { labels: '{alertname="SluiceReviewsFailing", job="ill"}', value: 1 }
          - { labels: '{alertname="SluiceOverloaded", job="ill"}', value: 1 }
          - { labels: '{alertname="SluiceSlow", job="ill"}', value: 1 }
          - { labels: '{alertname="SluiceWorkersReplaced", job="ill"}', value: 1 }
          - { labels: '{alertname="SluiceSnapshotAging", job="ill"}', value: 1 }
          - { labels: '{alertname="SluiceSnapshotUnusable", job="ill"}', value: 1 }
          - { labels: '{alertname="SluiceObjectsOversized", job="ill"}', value: 1 }
          - { labels: '{alertname="SluiceIndexUnusable", job="ill"}', value: 1 }
          - { labels: '{alertname="SluiceObjectsUnindexed", job="ill"}', value: 1 }
          - { labels: '{alertname="SluiceCertificateExpiring", job="ill"}', value: 1 }
          - { labels: '{alertname="SluiceNoLeader", job="ill"}', value: 1 }
          - { labels: '{alertname="SluiceReviewsAbandoned", job="ill"}', value: 1 }
          - { labels: '{alertname="SluicePluginFailing", job="ill"}', value: 1 }
          - { labels: '{alertname="SluicePluginTimingOut", job="ill"}', value: 1 }
          - { labels: '{alertname="SluiceControllerFailing", job="ill"}', value: 1 }
          - { labels: '{alertname="SluiceBackgroundReplaced", job="ill"}', value: 1 }
          - { labels: '{alertname="SluiceConfigNotInForce", job="ill"}', value: 1 }
          - { labels: '{alertname="SluiceLogLinesDropped", job="ill"}', value: 1 }
          - { labels: '{alertname="SluicePlanNotShared", job="ill"}', value: 1 }
