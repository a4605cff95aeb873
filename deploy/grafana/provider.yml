apiVersion: 1
providers:
  - name: aspectstream
    type: file
    options:
      path: /etc/grafana/dashboards
