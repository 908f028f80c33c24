# Every web server counts its own requests, so those are summed. They all report the same stores,
# so of those figures the highest is taken. docs/monitoring.md says what to do about each alert.

groups:
  - name: thumbsite
    rules:
      - alert: ThumbsRedisSlow
        expr: |
          1 - sum(rate(thumbs_redis_call_seconds_bucket{le="0.005"}[5m]))
            / sum(rate(thumbs_redis_call_seconds_count[5m])) > 0.01
          and sum(rate(thumbs_redis_call_seconds_count[5m])) > 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value | humanizePercentage }} of Redis calls take over 5 ms."

      - alert: ThumbsSyncLagging
        expr: max(thumbs_sync_lag_seconds) > 60
        labels:
          severity: critical
        annotations:
          summary: "The oldest unsynced change is {{ $value | humanizeDuration }} old."

      - alert: ThumbsRequestsFailing
        expr: |
          sum(rate(thumbs_http_failures_total[5m]))
            / sum(rate(thumbs_http_requests_total[5m])) > 0.0001
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests fail: success is under 99.99%."

      - alert: ThumbsDeadLetters
        expr: max(thumbs_dead_letters - min_over_time(thumbs_dead_letters[1h])) > 0
        labels:
          severity: warning
        annotations:
          summary: "New dead letters in the last hour: {{ $value }}."

      - alert: ThumbsEventsLate
        expr: max(thumbs_outbox_age_seconds) > 300
        labels:
          severity: warning
        annotations:
          summary: "The oldest undelivered event is {{ $value | humanizeDuration }} old."

      - alert: ThumbsCompensationMissed
        expr: max(thumbs_compensation_due) > 0
        for: 2h
        labels:
          severity: warning
        annotations:
          summary: Last night's compensation has not finished.

      - alert: ThumbsStoreDown
        expr: min by (store) (thumbs_store_up) < 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "A web server cannot reach {{ $labels.store }}."

      - alert: ThumbsWebDown
        expr: up{job="thumbsite"} < 1 or absent(up{job="thumbsite"})
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: 'Prometheus cannot scrape {{ or $labels.instance "any web server" }}.'
