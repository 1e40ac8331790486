# Authorino and Limitador as plain Deployments, for an Envoy that you configure yourself.
namespace: edge
kuadrantOperator: { enabled: false }

authorino:
  enabled: true
  mode: direct
  clusterWide: true
  listener:
    tls: { certSecretRef: { name: authorino-tls } }
  resources:
    requests: { cpu: 200m, memory: 256Mi }
  autoscaling: { minReplicas: 2, maxReplicas: 6 }
  podDisruptionBudget: { maxUnavailable: 1 }

limitador:
  enabled: true
  mode: direct
  replicas: 2
  storage:
    redis: { configSecretRef: { name: redis } }
  rateLimitHeaders: DRAFT_VERSION_03
  limits:
    - name: writes-per-user
      namespace: shop
      max_value: 100
      seconds: 60
      conditions: ["descriptors[0].method == 'POST'"]
      variables: ['descriptors[0].user']
