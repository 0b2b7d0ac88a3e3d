apiVersion: v1
kind: ConfigMap
metadata: {name: pilotfish, namespace: pilotfish}
data:
  config.yaml: |
    server:
      listen: 0.0.0.0:8080
      public_url: https://pilotfish.example.com
      data_dir: /pilotfish/data
      key_file: /etc/pilotfish/secrets/pilotfish.key
    database:
      url: {file: /etc/pilotfish/secrets/database-url}
    github:
      app_id: 12345
      private_key: {file: /etc/pilotfish/secrets/app.pem}
      webhook_secret: {file: /etc/pilotfish/secrets/webhook-secret}
    runner:
      enabled: false
    spaces:
      - name: acme
        repositories: [acme/*]
    variable_groups:
      model:
        secrets:
          env:
            ANTHROPIC_API_KEY: {file: /etc/pilotfish/secrets/model-key}
    agents:
      - name: acme-coder
        space: acme
        runtime: claude
        variable_groups: [model]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: pilotfish, namespace: pilotfish}
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: pilotfish}
  template:
    metadata:
      labels: {app.kubernetes.io/name: pilotfish}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: pilotfish}
      containers:
        - name: server
          image: registry.example.com/pilotfish:VERSION
          args: [serve, --config, /etc/pilotfish/config/config.yaml]
          ports:
            - {name: http, containerPort: 8080}
          # Migrations come before the first answer.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          # Webhooks keep arriving until the load balancer has dropped this pod.
          lifecycle:
            preStop:
              sleep: {seconds: 10}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/pilotfish/config, readOnly: true}
            - {name: secrets, mountPath: /etc/pilotfish/secrets, readOnly: true}
            - {name: data, mountPath: /pilotfish/data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: pilotfish}}
        - {name: secrets, secret: {secretName: pilotfish, defaultMode: 0440}}
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata: {name: pilotfish, namespace: pilotfish}
spec:
  selector: {app.kubernetes.io/name: pilotfish}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: pilotfish, namespace: pilotfish}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: pilotfish}
