# Needs KEDA, and a Prometheus that scrapes the workers. Remove `replicas` from workers.yaml when you use it.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: aspectstream
spec:
  scaleTargetRef: {name: aspectstream}
  minReplicaCount: 1
  maxReplicaCount: 4 # the number of partitions; further workers would have nothing to do
  advanced:
    horizontalPodAutoscalerConfig:
      # Lag rises while tables move, so wait for one change to settle before making the next.
      behavior:
        scaleUp:
          stabilizationWindowSeconds: 180
          policies: [{type: Pods, value: 1, periodSeconds: 300}]
        scaleDown:
          stabilizationWindowSeconds: 900
          policies: [{type: Pods, value: 1, periodSeconds: 600}]
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        query: sum(aspectstream_lag_records)
        threshold: "20000" # records of lag for each worker
