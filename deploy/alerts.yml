groups:
  - name: whospoke
    rules:
      - alert: WhospokeDown
        expr: up{job="whospoke"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} does not answer, or refuses the key that Prometheus sends."
      # Under Compose a container that stops leaves the targets, where WhospokeDown cannot see it.
      - alert: WhospokeGone
        expr: >-
          group by (service) (last_over_time(up{job="whospoke", service!=""}[1d]))
          unless group by (service) (up{job="whospoke"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "The service {{ $labels.service }} ran within the last day, and has no container running now."
      - alert: WhospokeDatabaseDown
        expr: whospoke_store_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot write to its database or its folders. Its log gives the cause."
      - alert: WhospokeFull
        expr: increase(whospoke_sessions_refused_total{code="server_full"}[5m]) > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} is turning sessions away. Add cores or another server."
      - alert: WhospokeLabelsLate
        expr: histogram_quantile(0.99, rate(whospoke_label_wait_seconds_bucket[5m])) > 0.25
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Audio waits over 250 ms for a worker on {{ $labels.instance }}, so labels come late."
      - alert: WhospokeWorkerDied
        expr: increase(whospoke_worker_deaths_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "A worker thread died on {{ $labels.instance }}, and its sessions with it. The log gives the cause."
      - alert: WhospokeJobsWaiting
        expr: whospoke_job_queue_age_seconds > 1800
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "A job has waited over half an hour on {{ $labels.instance }}."
      - alert: WhospokeJobsFailing
        expr: >-
          increase(whospoke_jobs_finished_total{status="failed"}[30m]) > 5
          and increase(whospoke_jobs_finished_total{status="failed"}[30m])
          > ignoring (status) increase(whospoke_jobs_finished_total{status="succeeded"}[30m]) / 4
        labels: { severity: warning }
        annotations:
          summary: "Over a fifth of the jobs on {{ $labels.instance }} fail. GET /jobs?status=failed says why."
      - alert: WhospokeServerErrors
        expr: sum by (instance) (rate(whospoke_http_requests_total{status=~"500|507"}[5m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Requests fail on {{ $labels.instance }} through a fault or a full disk. The log says which."
