# Thumbsite on one machine. docs/production.md says how to start it.

name: thumbsite

x-app: &app
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks: [stores]
  env_file:
    - path: thumbsite.env # Any other setting.
      required: false
  environment:
    SECRET_KEY: ${SECRET_KEY:?set it in deploy/.env}
    DATABASE_URL: mysql://thumbsite:${MYSQL_PASSWORD:?set it in deploy/.env}@mysql/thumbsite
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in deploy/.env}@redis:6379/0
    METRICS_TOKEN: ${METRICS_TOKEN:?set it in deploy/.env}
    ALLOWED_HOSTS: ${ALLOWED_HOSTS:-localhost,127.0.0.1}
    THUMBS_NUM_PROXIES: "1"
    LOG_FORMAT: json
  depends_on:
    migrate:
      condition: service_completed_successfully

services:
  migrate:
    <<: *app
    command: [thumbsite, migrate, --no-input]
    restart: "no"
    depends_on:
      mysql:
        condition: service_healthy
      redis:
        condition: service_healthy

  web:
    <<: *app
    networks: [stores, gateway, monitoring]
    stop_grace_period: 15s
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as web; web.urlopen("http://127.0.0.1:8000/healthz", timeout=3)
      interval: 10s
      start_period: 30s

  worker:
    <<: *app
    command: [celery, --app=thumbsite, worker, --loglevel=INFO]
    stop_grace_period: 30s

  beat:
    <<: *app
    command: [celery, --app=thumbsite, beat, --loglevel=INFO]

  mysql:
    image: mysql:8.4
    command: [--innodb-buffer-pool-size=1G, --max-connections=1000]
    restart: unless-stopped
    networks: [stores]
    environment:
      MYSQL_DATABASE: thumbsite
      MYSQL_USER: thumbsite
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?set it in deploy/.env}
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
      MYSQL_ROOT_HOST: localhost
    volumes: ["mysql:/var/lib/mysql"]
    stop_grace_period: 1m
    healthcheck:
      # Over TCP, which the server that only sets up the data folder does not listen on.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]
      interval: 5s
      start_period: 2m

  redis:
    image: redis:7.4
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?set it in deploy/.env}
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --auto-aof-rewrite-min-size
      - 256mb
      - --maxmemory
      - ${REDIS_MAXMEMORY:-1gb}
      - --maxmemory-policy
      - volatile-lru
    restart: unless-stopped
    networks: [stores]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in deploy/.env}
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      start_period: 1m

  gateway:
    image: nginx:1.28-alpine
    restart: unless-stopped
    networks: [public, gateway]
    ports: ["${GATEWAY_ADDRESS:-127.0.0.1:8080}:8080"]
    volumes:
      - ./nginx/nginx.conf:/etc/nginx/nginx.conf:ro
      - ./nginx/gateway.conf:/etc/nginx/conf.d/default.conf:ro
    depends_on:
      web:
        condition: service_healthy
        restart: true # nginx looks up web's addresses only as it starts.

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    networks: [monitoring]
    secrets: [metrics_token]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    networks: [monitoring]
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in deploy/.env}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/thumbsite.json
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana

secrets:
  metrics_token:
    environment: METRICS_TOKEN

networks:
  public:
    enable_ipv6: true # Or Docker relays IPv6 visitors itself, and all have its address.
  gateway:
    internal: true # So that published ports lead to `public`.
  monitoring:
  stores:

volumes:
  grafana:
  mysql:
  prometheus:
  redis:
