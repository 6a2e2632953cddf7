# promtool test rules rules_test.yml
rule_files: [rules.yml]
evaluation_interval: 1m

tests:
  - name: a fault fires at once, through an acknowledgement and an outage, until it clears
    interval: 1m
    input_series:
      - series: up{job="brinell", instance="a"}
        values: 1 1 1 0x9 1 1
      - series: brinell_sensor_alarm{job="brinell", instance="a", sensor="pump", status="fault", label="ball", state="active"}
        values: _ 1 stale
      - series: brinell_sensor_alarm{job="brinell", instance="a", sensor="pump", status="fault", label="ball", state="acknowledged"}
        values: _ _ 1 stale _x9 1 stale
    alert_rule_test:
      - {eval_time: 0m, alertname: BrinellMachineFault}
      - &fault
        eval_time: 1m
        alertname: BrinellMachineFault
        exp_alerts:
          - exp_labels: {job: brinell, instance: a, sensor: pump, status: fault, label: ball, severity: critical}
            exp_annotations: {summary: "pump has a fault: ball"}
      - {<<: *fault, eval_time: 2m}
      - {<<: *fault, eval_time: 12m}
      - {<<: *fault, eval_time: 13m}
      - {eval_time: 14m, alertname: BrinellMachineFault}
      - {eval_time: 4m, alertname: BrinellAgentDown}
      - eval_time: 5m
        alertname: BrinellAgentDown
        exp_alerts:
          - exp_labels: {job: brinell, instance: a, severity: critical}
            exp_annotations: {summary: "a does not answer, so its machines are not watched"}
      - {eval_time: 12m, alertname: BrinellNoAgent}

  - name: an anomaly is a warning, and a shelved alarm is silent
    interval: 1m
    input_series:
      - series: brinell_sensor_alarm{sensor="fan", status="anomaly", label="unknown", state="active"}
        values: 1 1
      - series: brinell_sensor_alarm{sensor="pump", status="fault", label="ball", state="shelved"}
        values: 1 1
    alert_rule_test:
      - {eval_time: 1m, alertname: BrinellMachineFault}
      - eval_time: 1m
        alertname: BrinellMachineAnomaly
        exp_alerts:
          - exp_labels: {sensor: fan, status: anomaly, label: unknown, severity: warning}
            exp_annotations: {summary: "fan has changed, and the cause is not known"}

  - name: a sensor that is by turns silent and broken is unusable; a stopped machine's is not
    interval: 1m
    input_series:
      - series: brinell_sensor_status{sensor="fan", status="stale"}
        values: 1 1 1 stale
      - series: brinell_sensor_status{sensor="fan", status="bad_signal"}
        values: _ _ _ 1 1 1
      - series: brinell_sensor_status{sensor="pump", status="off"}
        values: 1x5
    alert_rule_test:
      - {eval_time: 4m, alertname: BrinellSensorUnusable}
      - eval_time: 5m
        alertname: BrinellSensorUnusable
        exp_alerts:
          - exp_labels: {sensor: fan, severity: warning}
            exp_annotations: {summary: "fan is silent or broken, so its machine is not watched"}
      - {eval_time: 5m, alertname: BrinellSensorOnSeveralAgents}

  - name: two agents on one sensor
    interval: 1m
    input_series:
      - series: brinell_sensor_status{job="brinell", instance="a", sensor="fan", status="healthy"}
        values: 1x5
      - series: brinell_sensor_status{job="brinell", instance="b", sensor="fan", status="stale"}
        values: 1x5
    alert_rule_test:
      - eval_time: 5m
        alertname: BrinellSensorOnSeveralAgents
        exp_alerts:
          - exp_labels: {job: brinell, sensor: fan, severity: warning}
            exp_annotations: {summary: "2 agents report on fan; only one may"}

  - name: lasting trouble fires on agent a; brief or slight trouble on agent b does not
    interval: 1m
    input_series:
      - {series: 'brinell_mqtt_subscribed{instance="a"}', values: 0x60}
      - {series: 'brinell_mqtt_subscribed{instance="b"}', values: 1x58 0 0}
      - {series: 'brinell_sensors{instance="a"}', values: 0x60}
      - {series: 'brinell_sensors{instance="b"}', values: 1x60}
      - {series: 'brinell_alerts_undelivered{instance="a"}', values: 2x60}
      - {series: 'brinell_alerts_undelivered{instance="b"}', values: 0x58 1 1}
      - {series: 'brinell_storage_failing{instance="a"}', values: 1x60}
      - {series: 'brinell_storage_failing{instance="b"}', values: 0x58 1 1}
      - {series: 'brinell_reload_failing{instance="a"}', values: 1x60}
      - {series: 'brinell_reload_failing{instance="b"}', values: 0x58 1 1}
      - {series: 'brinell_internal_errors_total{instance="a"}', values: 0x58 1 1}
      - {series: 'brinell_internal_errors_total{instance="b"}', values: 0 1x59}
      - {series: 'brinell_messages_received_total{instance="a"}', values: 0+1000x60}
      - {series: 'brinell_messages_received_total{instance="b"}', values: 0+1000x60}
      - {series: 'brinell_messages_dropped_total{instance="a", reason="overload"}', values: 0+100x60}
      - {series: 'brinell_messages_dropped_total{instance="b", reason="overload"}', values: 0x55 500x4}
      - {series: 'brinell_messages_dropped_total{instance="a", reason="malformed"}', values: 0+50x60}
      - {series: 'brinell_messages_dropped_total{instance="b", reason="malformed"}', values: 0+5x60}
      - {series: 'brinell_messages_dropped_total{instance="b", reason="duplicate"}', values: 0+50x60}
      - {series: 'brinell_samples_analysed_total{instance="a"}', values: 0x60}
      - {series: 'brinell_samples_analysed_total{instance="b"}', values: 0+1000x60}
      - {series: 'brinell_samples_discarded_total{instance="a"}', values: 0+1000x60}
      - {series: 'brinell_samples_discarded_total{instance="b"}', values: 0+50x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: BrinellNoAgent
        exp_alerts:
          - exp_labels: {job: brinell, severity: critical}
            exp_annotations: {summary: Prometheus has no target in the job named brinell}
      - eval_time: 1h
        alertname: BrinellBrokerLost
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations: {summary: "a is not subscribed to its broker; /readyz says why"}
      - eval_time: 1h
        alertname: BrinellNoSensors
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "a has heard no sensor; check its topics and the ACL"}
      - eval_time: 1h
        alertname: BrinellOverloaded
        exp_alerts:
          - exp_labels: {instance: a, reason: overload, severity: warning}
            exp_annotations: {summary: "a sheds messages; move sensors to another agent"}
      - eval_time: 1h
        alertname: BrinellMessagesRejected
        exp_alerts:
          - exp_labels: {instance: a, reason: malformed, severity: warning}
            exp_annotations: {summary: "a rejects 5% of its messages as malformed"}
      - eval_time: 1h
        alertname: BrinellStreamsBroken
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "a gets streams with gaps: messages are lost or go elsewhere"}
      - eval_time: 1h
        alertname: BrinellAlertsUndelivered
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations: {summary: "a holds alerts that its broker has not taken"}
      - eval_time: 1h
        alertname: BrinellStorageFailing
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "a cannot write to its disk"}
      - eval_time: 1h
        alertname: BrinellReloadFailing
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "a refused new settings or a model, and runs the old ones"}
      - eval_time: 1h
        alertname: BrinellInternalErrors
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "a lost messages to a fault of its own; see its log"}
