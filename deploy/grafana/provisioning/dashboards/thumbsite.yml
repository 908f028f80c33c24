apiVersion: 1

providers:
  - name: Thumbsite
    type: file
    options:
      path: /etc/grafana/dashboards
