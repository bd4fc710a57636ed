global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: whospoke
    authorization:
      # The container writes it from PROMETHEUS_KEY, since Prometheus reads no variable here.
      credentials_file: /tmp/whospoke.key
    # A service has an address for each container that runs, so one that was never started is no target.
    # The final dot keeps the key from a namesake in the host's search domains.
    dns_sd_configs:
      - names: [whospoke., api1., api2., worker.]
        type: A
        port: 8080
        refresh_interval: 15s
    relabel_configs:
      - source_labels: [__meta_dns_name]
        regex: (.+)\.
        target_label: service
      # An address changes with its container. Only the workers have no other name to tell them apart.
      - source_labels: [service]
        regex: (whospoke|api.+)
        replacement: $1:8080
        target_label: instance
