global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: aspectstream
    authorization:
      credentials_file: /run/secrets/token
    static_configs:
      - targets: ["worker-1:6066", "worker-2:6066"]
