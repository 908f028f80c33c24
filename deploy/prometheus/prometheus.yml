global:
  scrape_interval: 15s
  scrape_timeout: 10s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: thumbsite
    authorization:
      credentials_file: /run/secrets/metrics_token
    # Each web server must be a target of its own. Never scrape through a load balancer.
    dns_sd_configs:
      - names: [web]
        type: A
        port: 8000
