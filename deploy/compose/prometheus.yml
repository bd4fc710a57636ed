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
    static_configs:
      - targets: ["whospoke:8080"]
