global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: groundwire
    # If the sidecar has a token:
    # authorization:
    #   credentials_file: /run/secrets/groundwire-token
    static_configs:
      - targets: ["127.0.0.1:8484"]
