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
      - { series: 'sluice_certificate_expiry_timestamp_seconds{job="well"}', values: 3888000x30 }
      - { series: 'sluice_certificate_expiry_timestamp_seconds{job="ill"}', values: 86400x30 }
      - { series: 'sluice_leader{job="well", instance="a"}', values: 1x30 }
      - { series: 'sluice_leader{job="well", instance="b"}', values: 0x30 }
      - { series: 'sluice_leader{job="ill"}', values: 0x30 }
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
          - { labels: '{alertname="SluiceCertificateExpiring", job="ill"}', value: 1 }
          - { labels: '{alertname="SluiceNoLeader", job="ill"}', value: 1 }
