# One agent for each shard of a fleet. Set the image and the broker, then:
#   kubectl create secret generic brinell-mqtt --from-file=password=FILE
#   kubectl apply --filename brinell.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: brinell}
data: # a file for each replica; these topics are the shards of ../nats/nats.conf
  brinell-0.toml: |
    [[sensors]]
    topic = "shard/0/+"
  brinell-1.toml: |
    [[sensors]]
    topic = "shard/1/+"
---
apiVersion: v1
kind: Service
metadata: {name: brinell}
spec:
  clusterIP: None
  publishNotReadyAddresses: true # an agent that has lost its broker must still be scraped
  selector: {app: brinell}
  ports: [{name: http, port: 9464}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: brinell}
spec:
  replicas: 2
  serviceName: brinell
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: brinell}
  template:
    metadata:
      labels: {app: brinell}
    spec:
      enableServiceLinks: false # they can add BRINELL_* variables, which the agent would refuse
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: agent
          image: registry.example.com/brinell:0.1.0
          args: [run, --config, /etc/brinell/$(BRINELL_NAME).toml]
          env:
            - {name: BRINELL_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: BRINELL_MQTT__HOST, value: nats}
            - {name: BRINELL_MQTT__USERNAME, value: agent}
            - name: BRINELL_MQTT__PASSWORD
              valueFrom: {secretKeyRef: {name: brinell-mqtt, key: password}}
          ports: [{name: http, containerPort: 9464}]
          startupProbe: {httpGet: {path: /healthz, port: http}, failureThreshold: 12}
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 5}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/brinell}
            - {name: state, mountPath: /var/lib/brinell}
      volumes:
        - {name: settings, configMap: {name: brinell}}
  volumeClaimTemplates:
    - metadata: {name: state}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 1Gi}}
