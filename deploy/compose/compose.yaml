# The agent with a broker, Prometheus, Alertmanager and Grafana:
#   ./make-secrets.sh && docker compose up --detach --build
# Every port is published on loopback. Set MQTT_ADDRESS in .env to let sensors in from the network.

x-confined: &confined
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # rotates, unlike the default

services:
  agent:
    <<: *confined
    image: brinell
    pull_policy: build
    build:
      context: ../..
      dockerfile: deploy/Dockerfile
    ports: ["127.0.0.1:9464:9464"]
    volumes:
      # The folder, not the file: an editor replaces a file, and its mount would keep the old one.
      - ./agent:/etc/brinell:ro
      - ./secrets/mqtt/agent:/run/secrets/mqtt-password:ro
      - agent:/var/lib/brinell

  mosquitto:
    <<: *confined
    image: eclipse-mosquitto:2.0
    user: mosquitto
    entrypoint: [sh, /mosquitto/config/start.sh]
    ports: ["${MQTT_ADDRESS:-127.0.0.1}:1883:1883"]
    volumes:
      - ../mosquitto:/mosquitto/config:ro
      - ./secrets/mqtt:/mosquitto/users:ro
      - mosquitto:/mosquitto/data

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=1y
      - --storage.tsdb.retention.size=5GB
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ../prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  alertmanager:
    <<: *confined
    image: prom/alertmanager:v0.28.1
    command:
      - --config.file=/etc/alertmanager/alertmanager.yml
      - --storage.path=/alertmanager
      - --cluster.listen-address=
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      - ../alertmanager:/etc/alertmanager:ro
      - alertmanager:/alertmanager

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/grafana-password
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/brinell.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ../grafana/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ../grafana/datasources:/etc/grafana/provisioning/datasources:ro
      - ./secrets/grafana:/run/secrets/grafana-password:ro
      - grafana:/var/lib/grafana

volumes:
  agent:
  mosquitto:
  prometheus:
  alertmanager:
  grafana:
