route:
  receiver: operations
  group_by: [alertname]
  repeat_interval: 12h
  routes:
    - matchers: ['alertname =~ "BrinellMachine.*|BrinellSensorUnusable"']
      receiver: maintenance

# One lost broker makes one alert, not one for each sensor.
inhibit_rules:
  - source_matchers: ['alertname = "BrinellBrokerLost"']
    target_matchers: ['alertname =~ "BrinellSensorUnusable|BrinellNoSensors|BrinellAlertsUndelivered"']
    equal: [instance]

# Until a receiver is filled in, its alerts show only on Alertmanager's own page.
receivers:
  - name: maintenance # machines and sensors
    # email_configs:
    #   - {to: maintenance@example.com, from: brinell@example.com, smarthost: "mail.example.com:587"}
  - name: operations # agents and the broker
    # webhook_configs:
    #   - url: https://example.com/hook
