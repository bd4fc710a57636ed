apiVersion: 1

providers:
  - name: whospoke
    type: file
    options:
      path: /etc/grafana/dashboards
