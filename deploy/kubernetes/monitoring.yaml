# Needs the Prometheus Operator.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: aspectstream
  labels:
    # By default, kube-prometheus-stack ignores a monitor without the name of its own Helm release here.
    release: kube-prometheus-stack
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {app.kubernetes.io/name: aspectstream}
  podMetricsEndpoints:
    - port: http
      path: /metrics
      authorization:
        credentials: {name: aspectstream, key: token}
