# promtool test rules alerts.test.yml

rule_files:
  - alerts.yml

tests:
  - name: A healthy pair of servers, each figure just inside its limit, raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="thumbsite",instance="a"}', values: 1x200 }
      - { series: 'thumbs_store_up{store="redis",instance="a"}', values: 1x5 0 1x200 }
      - { series: 'thumbs_redis_call_seconds_bucket{le="0.005"}', values: 0+991x200 }
      - { series: thumbs_redis_call_seconds_count, values: 0+1000x200 }
      - { series: 'thumbs_sync_lag_seconds{instance="a"}', values: 60x200 }
      - { series: 'thumbs_sync_lag_seconds{instance="b"}', values: 60x200 }
      - { series: 'thumbs_http_failures_total{instance="a"}', values: 0+9x200 }
      - { series: 'thumbs_http_requests_total{instance="a"}', values: 0+50000x200 }
      - { series: 'thumbs_http_requests_total{instance="b"}', values: 0+50000x200 }
      - { series: thumbs_dead_letters, values: 7x200 }
      - { series: thumbs_outbox_age_seconds, values: 300x200 }
      - { series: thumbs_compensation_due, values: 1x110 0x90 }
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[4h])
        eval_time: 200m
        exp_samples: []

  - name: Slow Redis calls
    interval: 1m
    input_series:
      - { series: 'thumbs_redis_call_seconds_bucket{le="0.005"}', values: 0+980x20 }
      - { series: thumbs_redis_call_seconds_count, values: 0+1000x20 }
    alert_rule_test:
      - alertname: ThumbsRedisSlow
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: 2% of Redis calls take over 5 ms. }

  - name: A few slow calls on an idle site
    interval: 1m
    input_series:
      - { series: 'thumbs_redis_call_seconds_bucket{le="0.005"}', values: 0+15x20 }
      - { series: thumbs_redis_call_seconds_count, values: 0+16x20 }
    alert_rule_test:
      - { alertname: ThumbsRedisSlow, eval_time: 10m, exp_alerts: [] }

  - name: A dead worker, seen by two servers
    interval: 1m
    input_series:
      - { series: 'thumbs_sync_lag_seconds{instance="a"}', values: 5+60x5 }
      - { series: 'thumbs_sync_lag_seconds{instance="b"}', values: 4+60x5 }
    alert_rule_test:
      - alertname: ThumbsSyncLagging
        eval_time: 1m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: The oldest unsynced change is 1m 5s old. }

  - name: Two failures in ten thousand
    interval: 1m
    input_series:
      - { series: thumbs_http_failures_total, values: 0+2x20 }
      - { series: 'thumbs_http_requests_total{status="200"}', values: 0+9998x20 }
      - { series: 'thumbs_http_requests_total{status="503"}', values: 0+2x20 }
    alert_rule_test:
      - alertname: ThumbsRequestsFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "0.02% of requests fail: success is under 99.99%." }

  - name: New dead letters raise an alert for an hour
    interval: 1m
    input_series:
      - { series: 'thumbs_dead_letters{instance="a"}', values: 7x5 9x100 }
      - { series: 'thumbs_dead_letters{instance="b"}', values: 7x5 9x100 }
    alert_rule_test:
      - alertname: ThumbsDeadLetters
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "New dead letters in the last hour: 2." }
      - { alertname: ThumbsDeadLetters, eval_time: 70m, exp_alerts: [] }

  - name: A webhook that is down
    interval: 1m
    input_series:
      - { series: thumbs_outbox_age_seconds, values: 5+60x10 }
    alert_rule_test:
      - alertname: ThumbsEventsLate
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: The oldest undelivered event is 5m 5s old. }

  - name: A missed compensation
    interval: 1m
    input_series:
      - { series: thumbs_compensation_due, values: 1x130 }
    alert_rule_test:
      - alertname: ThumbsCompensationMissed
        eval_time: 121m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: Last night's compensation has not finished. }

  - name: One server loses one store, and another cannot be scraped
    interval: 1m
    input_series:
      - { series: 'thumbs_store_up{store="mysql",instance="a"}', values: 1x5 }
      - { series: 'thumbs_store_up{store="redis",instance="a"}', values: 1x5 }
      - { series: 'thumbs_store_up{store="redis",instance="b"}', values: 0x5 }
      - { series: 'up{job="thumbsite",instance="a"}', values: 1x5 }
      - { series: 'up{job="thumbsite",instance="c"}', values: 0x5 }
    alert_rule_test:
      - alertname: ThumbsStoreDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: critical, store: redis }
            exp_annotations: { summary: A web server cannot reach redis. }
      - alertname: ThumbsWebDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: critical, job: thumbsite, instance: c }
            exp_annotations: { summary: Prometheus cannot scrape c. }

  - name: No web server is left in DNS
    interval: 1m
    alert_rule_test:
      - alertname: ThumbsWebDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: critical, job: thumbsite }
            exp_annotations: { summary: Prometheus cannot scrape any web server. }
