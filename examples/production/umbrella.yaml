# Kuadrant from a private mirror, with two pods of everything and only the traffic that it needs.
version: 1.5.2
containerRegistry: registry.example.com/kuadrant
imagePullSecrets: [mirror]

highAvailability: true
networkPolicies: true
networkPeers:
  gateways:
    - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: gateways } }
  monitoring:
    - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: monitoring } }

kuadrantOperator:
  priorityClassName: system-cluster-critical
  resources:
    requests: { cpu: 200m, memory: 512Mi }
    limits: { memory: 1Gi }
  observability: { enable: true }

limitador:
  # Pods share their counters only through Redis. The Secret's URL key holds its address.
  storage:
    redis: { configSecretRef: { name: redis } }

dnsOperator:
  providers: [aws]
  insecureHealthChecks: false
