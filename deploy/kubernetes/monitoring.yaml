# Needs the Prometheus Operator.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: aspectstream
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {app.kubernetes.io/name: aspectstream}
  podMetricsEndpoints:
    - port: http
      path: /metrics
      authorization:
        credentials: {name: aspectstream, key: token}
