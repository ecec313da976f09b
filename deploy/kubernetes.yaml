# Two web and two worker pods on a PostgreSQL that you provide. See docs/deployment.md.
# Set the image to your own build of the Dockerfile, and create the secret first:
#
#   kubectl create secret generic lagwise \
#     --from-literal=LAGWISE_DATABASE_URL=postgresql://lagwise:PASSWORD@postgres:5432/lagwise \
#     --from-literal=LAGWISE_SECRET_KEY="$(openssl rand -base64 32)"
apiVersion: v1
kind: ConfigMap
metadata:
  name: lagwise
data:
  lagwise.yaml: |
    publicUrl: https://lagwise.example.com
---
apiVersion: v1
kind: Service
metadata:
  name: lagwise
spec:
  selector: { app.kubernetes.io/name: lagwise, app.kubernetes.io/component: web }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: lagwise-web
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: lagwise, app.kubernetes.io/component: web }
  template:
    metadata:
      labels: { app.kubernetes.io/name: lagwise, app.kubernetes.io/component: web }
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: lagwise, app.kubernetes.io/component: web }
      automountServiceAccountToken: false
      # The Service would otherwise set LAGWISE_PORT to its own address.
      enableServiceLinks: false
      containers:
        - name: lagwise
          image: registry.example.com/lagwise:0.1.0
          args: [serve, --role, web, --config, /etc/lagwise/lagwise.yaml]
          envFrom:
            - secretRef: { name: lagwise }
          ports:
            - { name: http, containerPort: 3000 }
          # The port answers only once the database has been migrated.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
          # Requests keep coming until the Service has dropped the pod.
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
          volumeMounts:
            - { name: config, mountPath: /etc/lagwise, readOnly: true }
      volumes:
        - name: config
          configMap: { name: lagwise }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: lagwise-worker
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: lagwise, app.kubernetes.io/component: worker }
  template:
    metadata:
      labels: { app.kubernetes.io/name: lagwise, app.kubernetes.io/component: worker }
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: lagwise, app.kubernetes.io/component: worker }
      automountServiceAccountToken: false
      # The Service would otherwise set LAGWISE_PORT to its own address.
      enableServiceLinks: false
      containers:
        - name: lagwise
          image: registry.example.com/lagwise:0.1.0
          args: [serve, --role, worker, --config, /etc/lagwise/lagwise.yaml]
          envFrom:
            - secretRef: { name: lagwise }
          ports:
            - { name: http, containerPort: 3000 }
          # The port answers only once the database has been migrated.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
          volumeMounts:
            - { name: config, mountPath: /etc/lagwise, readOnly: true }
      volumes:
        - name: config
          configMap: { name: lagwise }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: lagwise-web
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: lagwise, app.kubernetes.io/component: web }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: lagwise-worker
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: lagwise, app.kubernetes.io/component: worker }
