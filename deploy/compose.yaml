# One machine: Kafka, two workers, Prometheus and Grafana. Every port is published on loopback only.
#   export ASPECTSTREAM_TOKEN=$(openssl rand -hex 24)
#   docker compose -f deploy/compose.yaml up --build
name: aspectstream

x-worker: &worker
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    ASPECTSTREAM_BROKER: kafka:19092
    ASPECTSTREAM_ALLOWED_HOSTS: worker-1,worker-2
    ASPECTSTREAM_TOKEN: ${ASPECTSTREAM_TOKEN:?set it to a long random secret}
  depends_on:
    kafka:
      condition: service_healthy
  init: true
  restart: unless-stopped
  stop_grace_period: 60s

services:
  kafka:
    image: apache/kafka:4.1.0
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_LISTENERS: HOST://:9092,INTERNAL://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INTERNAL://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:19092"]
      interval: 15s
      timeout: 15s
      retries: 10
    restart: unless-stopped

  worker-1:
    <<: *worker
    ports: ["127.0.0.1:6066:6066"]

  worker-2:
    <<: *worker
    ports: ["127.0.0.1:6067:6066"]

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    secrets: [token]
    volumes:
      - ./prometheus/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./prometheus/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${ASPECTSTREAM_TOKEN}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/aspectstream.json
    volumes:
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/prometheus.yml:ro
      - ./grafana/provider.yml:/etc/grafana/provisioning/dashboards/aspectstream.yml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/aspectstream.json:ro
    restart: unless-stopped

secrets:
  token:
    environment: ASPECTSTREAM_TOKEN

volumes:
  kafka:
  prometheus:
