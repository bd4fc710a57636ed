# Compose checks ${NAME:?} for every profile, started or not. A profile's secret is therefore checked by its container,
# as $${NAME:?}, before the image can fall back to a default.

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  # Unlike the default driver, this one rotates its files.
  logging: { driver: local }

services:
  whospoke:
    <<: *confined
    build: .
    init: true
    # Keys travel in the clear, so other machines should come through a proxy with TLS.
    ports:
      - "127.0.0.1:8080:8080"
    environment: &settings # Prometheus's key is its own owner, and so reaches nobody's data.
      WHOSPOKE_API_KEYS: ${WHOSPOKE_API_KEYS:?set it to owner:key, with a long random key},${PROMETHEUS_KEY:-}
      HF_ENDPOINT:
      HF_HUB_OFFLINE:
      WHOSPOKE_ALLOWED_ORIGINS:
      WHOSPOKE_ASR_KEY:
      WHOSPOKE_ASR_MODEL:
      WHOSPOKE_ASR_PIECE_SECONDS:
      WHOSPOKE_ASR_TIMEOUT:
      WHOSPOKE_ASR_URL:
      WHOSPOKE_BURST_SESSIONS:
      WHOSPOKE_IDLE_TIMEOUT:
      WHOSPOKE_JOB_RETENTION:
      WHOSPOKE_LOG_LEVEL:
      WHOSPOKE_MAX_LOAD:
      WHOSPOKE_MAX_QUEUED_JOBS:
      WHOSPOKE_MAX_SESSIONS:
      WHOSPOKE_MAX_UPLOAD_BYTES:
      WHOSPOKE_PRESET:
      WHOSPOKE_RATE_LIMIT:
      WHOSPOKE_RESUME_WINDOW:
      WHOSPOKE_SESSION_RETENTION:
      WHOSPOKE_SHUTDOWN_GRACE:
      WHOSPOKE_SPEAKER_MODEL:
      WHOSPOKE_WEBHOOK_ALLOWED_ADDRESSES:
      WHOSPOKE_URL_ALLOWED_ADDRESSES:
      WHOSPOKE_WORKERS:
    # Uploads go here too. The service writes nowhere else, not even in /tmp.
    volumes:
      - data:/data
    # A duration's parts add up: the sessions' grace, then 5 s for their results and webhooks, and 10 s to spare.
    stop_grace_period: ${WHOSPOKE_SHUTDOWN_GRACE:-5}s15s

  # It has no password, so it has no published port.
  prometheus:
    <<: *confined
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    environment:
      PROMETHEUS_KEY:
    entrypoint: [sh, -ec]
    command:
      - |
        printf %s "$${PROMETHEUS_KEY:?set it to a long random key}" >/tmp/whospoke.key
        exec prometheus --config.file=/etc/prometheus/prometheus.yml --storage.tsdb.path=/prometheus
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 10s
      start_period: 2m
    tmpfs: [/tmp]
    volumes:
      - ./deploy/compose/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus

  grafana:
    <<: *confined
    profiles: [monitoring]
    image: grafana/grafana:12.3.1
    ports:
      - "127.0.0.1:3000:3000"
    environment:
      GRAFANA_PASSWORD:
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/whospoke.json
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    entrypoint: [sh, -ec]
    command:
      - |
        export GF_SECURITY_ADMIN_PASSWORD="$${GRAFANA_PASSWORD:?set it to a password for the user admin}"
        exec /run.sh
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 10s
      start_period: 2m
    tmpfs: [/tmp]
    volumes:
      - ./deploy/compose/grafana-datasources.yml:/etc/grafana/provisioning/datasources/whospoke.yml:ro
      - ./deploy/compose/grafana-dashboards.yml:/etc/grafana/provisioning/dashboards/whospoke.yml:ro
      - ./deploy/grafana-dashboard.json:/etc/grafana/dashboards/whospoke.json:ro
      - grafana:/var/lib/grafana

  # The cluster. `docker compose up proxy` starts it without the lone service above.
  proxy:
    <<: *confined
    profiles: [cluster]
    image: haproxy:3.2
    ports:
      - "127.0.0.1:8000:8080"
    environment:
      PROXY_FOLLOWS_DNS: "1"
    volumes:
      - ./deploy/haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    # The proxy and the API nodes stop once their calls have ended, which in a cluster may take an hour.
    stop_grace_period: &grace ${WHOSPOKE_SHUTDOWN_GRACE:-3600}s15s
    depends_on: [api1, api2, worker]

  api1: &node
    <<: *confined
    profiles: [cluster]
    build: .
    hostname: api1
    environment:
      <<: *settings
      WHOSPOKE_DATABASE_URL: postgres://whospoke@postgres/whospoke
      PGPASSWORD: ${POSTGRES_PASSWORD:-}
      WHOSPOKE_AUDIO_DIR: /shared/audio
      WHOSPOKE_MODEL_DIR: /shared/pretrained
      WHOSPOKE_WORKER_TIMEOUT:
    # All nodes are on one machine, so they share a folder, where an upload is synced and an erased file is gone at once.
    volumes:
      - storage:/shared
    stop_grace_period: *grace
    depends_on:
      postgres: { condition: service_healthy }

  # A node's name is its host's.
  api2:
    <<: *node
    hostname: api2

  worker:
    <<: *node
    hostname: worker
    command: [worker]
    deploy: { replicas: 2 }

  # The image refuses to make a database without a password.
  postgres:
    <<: *confined
    profiles: [cluster]
    image: postgres:17-bookworm
    user: postgres
    environment:
      POSTGRES_USER: whospoke
      POSTGRES_PASSWORD:
    healthcheck:
      test: [CMD, pg_isready, -q, -h, 127.0.0.1]
      interval: 5s
      start_period: 2m
    tmpfs: [/tmp, "/var/run/postgresql:mode=1777"]
    volumes:
      - postgres:/var/lib/postgresql/data

  # Run once, for a volume in which SeaweedFS kept the audio. CHANGELOG.md gives the steps.
  move-audio:
    <<: *confined
    profiles: [move-audio]
    image: chrislusf/seaweedfs:4.18
    user: seaweed
    restart: "no"
    network_mode: none
    entrypoint: [sh, /move-audio.sh]
    tmpfs: [/tmp]
    volumes:
      - ./deploy/compose/move-audio.sh:/move-audio.sh:ro
      - storage:/data

volumes:
  data:
  prometheus:
  grafana:
  postgres:
  storage:
