# Sample alerts. They expect each replica to be scraped under job="testplan".
groups:
  - name: testplan
    rules:
      - alert: TestplanDown
        expr: absent(up{job="testplan"} == 1)
        for: 5m
        labels: {severity: page}
        annotations: {summary: "No replica answers, so required checks block every merge."}
      - alert: TestplanDatabaseDown
        expr: testplan_database_up == 0
        for: 2m
        labels: {severity: page}
        annotations: {summary: "The database does not answer."}
      - alert: TestplanDeliveriesNotStored
        expr: sum(increase(testplan_deliveries_total{code="503"}[10m])) > 0
        labels: {severity: page}
        annotations: {summary: "Deliveries are refused. Look at the database and its disk."}
      - alert: TestplanWrongSecret
        expr: >-
          sum(increase(testplan_deliveries_total{code="401"}[30m])) > 0
          and sum(increase(testplan_deliveries_total{code="202"}[30m])) == 0
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: "Only unsigned or wrongly signed deliveries arrive. Compare the webhook secrets."}
      - alert: TestplanQueueOld
        expr: max(testplan_queue_age_seconds) > 300
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: "Work waits over five minutes for a worker. Add workers or replicas."}
      - alert: TestplanPassesFailing
        expr: max(testplan_queue_failing) > 0
        for: 30m
        labels: {severity: ticket}
        annotations: {summary: "A pass keeps failing. Its log line has result=failed and the error."}
      - alert: TestplanChecksSlow
        expr: histogram_quantile(0.9, sum by (le) (rate(testplan_time_to_check_seconds_bucket[1h]))) > 600
        for: 30m
        labels: {severity: ticket}
        annotations: {summary: "One check in ten takes over ten minutes."}
      - alert: TestplanNotSweeping
        expr: time() - max(testplan_last_sweep_timestamp_seconds) > 1800
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: "Lost deliveries are not being made up for. Run testplan doctor."}
      - alert: TestplanRateLimitLow
        expr: min by (installation) (testplan_github_rate_limit_remaining) < 500
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: "An installation has nearly spent its hour of GitHub requests."}
      - alert: TestplanModelDown
        expr: sum(increase(testplan_model_outages_total[30m])) > 2
        labels: {severity: ticket}
        annotations: {summary: "Rules are drafting in place of the model."}
      - alert: TestplanTokensHigh
        expr: sum(increase(testplan_model_tokens_total[1d])) > 8e6
        labels: {severity: ticket}
        annotations: {summary: "The model has used over 8 million tokens in a day."}
