apiVersion: 1
providers:
  - name: brinell
    type: file
    options:
      path: /etc/grafana/provisioning/dashboards
