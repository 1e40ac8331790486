# Ten objects of Kubernetes' own kinds, as a person writes them. The benchmark fills in NAME and TEAM.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: NAME
  namespace: TEAM
  labels: { app.kubernetes.io/name: NAME, app.kubernetes.io/part-of: TEAM }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: NAME
  namespace: TEAM
rules:
  - apiGroups: [""] # the core group
    resources: [configmaps, endpoints]
    verbs: [get, list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: NAME
  namespace: TEAM
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: NAME }
subjects:
  - { kind: ServiceAccount, name: NAME, namespace: TEAM }
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: NAME
  namespace: TEAM
data:
  LOG_LEVEL: info
  WORKERS: "4"
  server.toml: |
    [server]
    name = "NAME"
    listen = ":8080"

    [cache]
    seconds = 300
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: NAME
  namespace: TEAM
  labels:
    app.kubernetes.io/name: NAME
    app.kubernetes.io/part-of: TEAM
    app.kubernetes.io/version: 1.4.2
  annotations:
    kubernetes.io/description: >-
      Answers the requests for NAME. The people of TEAM look after it, and its runbook says
      what to do when it is slow.
spec:
  revisionHistoryLimit: 3
  strategy:
    rollingUpdate: { maxSurge: 25%, maxUnavailable: 0 }
  selector:
    matchLabels:
      app.kubernetes.io/name: NAME
  template:
    metadata:
      labels:
        app.kubernetes.io/name: NAME
        app.kubernetes.io/part-of: TEAM
      annotations:
        prometheus.io/scrape: "true"
    spec:
      serviceAccountName: NAME
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: server
          image: registry.example.com/TEAM/NAME:1.4.2 # raised by the release job
          args: [serve, --config=/etc/app/server.toml]
          ports:
            - { name: http, containerPort: 8080 }
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: { name: NAME-database, key: url }
          envFrom:
            - configMapRef: { name: NAME }
          resources:
            requests: { cpu: 100m, memory: 128Mi }
            limits: { memory: 512Mi }
          readinessProbe:
            httpGet: { path: /ready, port: http }
            periodSeconds: 5
          livenessProbe:
            httpGet: { path: /health, port: http }
            initialDelaySeconds: 10
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/app, readOnly: true }
      volumes:
        - name: config
          configMap: { name: NAME }
---
apiVersion: v1
kind: Service
metadata:
  name: NAME
  namespace: TEAM
spec:
  selector:
    app.kubernetes.io/name: NAME
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: NAME
  namespace: TEAM
spec:
  tls:
    - hosts: [NAME.example.com]
      secretName: NAME-tls
  rules:
    - host: NAME.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: NAME, port: { name: http } }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: NAME
  namespace: TEAM
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: NAME }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: NAME
  namespace: TEAM
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: NAME
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: ingress }
      ports:
        - port: 8080
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: NAME-cleanup
  namespace: TEAM
spec:
  schedule: "17 3 * * *" # at night
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: OnFailure
          securityContext:
            runAsNonRoot: true
            seccompProfile: { type: RuntimeDefault }
          containers:
            - name: cleanup
              image: registry.example.com/TEAM/NAME:1.4.2
              args: [cleanup, --older-than=30d]
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: { drop: [ALL] }
