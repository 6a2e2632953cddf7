groups:
  - name: brinell-machines
    rules:
      # An alarm is held while its agent is down, or a restart would announce a repair.
      - record: sensor:brinell_alarm:standing
        expr: >-
          max without (state) (brinell_sensor_alarm{state!="shelved"})
          or (sensor:brinell_alarm:standing and on (job, instance) up == 0)

      # Neither waits: the agent has already seen the change persist.
      - alert: BrinellMachineFault
        expr: sensor:brinell_alarm:standing{status="fault"}
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.sensor }} has a fault: {{ $labels.label }}"

      - alert: BrinellMachineAnomaly
        expr: sensor:brinell_alarm:standing{status="anomaly"}
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.sensor }} has changed, and the cause is not known"

      - alert: BrinellSensorUnusable
        expr: max without (status) (brinell_sensor_status{status=~"stale|bad_signal"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.sensor }} is silent or broken, so its machine is not watched"

  - name: brinell-agents
    rules:
      - alert: BrinellAgentDown
        expr: up{job="brinell"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer, so its machines are not watched"

      - alert: BrinellNoAgent
        expr: absent(up{job="brinell"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Prometheus has no target in the job named brinell

      - alert: BrinellBrokerLost
        expr: brinell_mqtt_subscribed == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is not subscribed to its broker; /readyz says why"

      # Mosquitto grants a subscription that its ACL denies, and then delivers nothing.
      - alert: BrinellNoSensors
        expr: brinell_sensors == 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has heard no sensor; check its topics and the ACL"

      - alert: BrinellOverloaded
        expr: rate(brinell_messages_dropped_total{reason="overload"}[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} sheds messages; move sensors to another agent"

      - alert: BrinellMessagesRejected
        expr: >-
          rate(brinell_messages_dropped_total{reason!~"overload|duplicate|retained"}[10m])
          / ignoring (reason) group_left () rate(brinell_messages_received_total[10m]) > 0.01
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} rejects {{ $value | humanizePercentage }} of its messages
            as {{ $labels.reason }}

      - alert: BrinellStreamsBroken
        expr: >-
          rate(brinell_samples_discarded_total[10m])
          > 0.1 * rate(brinell_samples_analysed_total[10m])
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} gets streams with gaps: messages are lost or go elsewhere"

      - alert: BrinellSensorOnSeveralAgents
        expr: count by (job, sensor) (brinell_sensor_status) > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} agents report on {{ $labels.sensor }}; only one may"

      - alert: BrinellAlertsUndelivered
        expr: brinell_alerts_undelivered > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} holds alerts that its broker has not taken"

      - alert: BrinellStorageFailing
        expr: brinell_storage_failing == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot write to its disk"

      - alert: BrinellReloadFailing
        expr: brinell_reload_failing == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refused new settings or a model, and runs the old ones"

      - alert: BrinellInternalErrors
        expr: increase(brinell_internal_errors_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} lost messages to a fault of its own; see its log"
