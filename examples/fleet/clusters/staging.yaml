extends: ../defaults.yaml
kuadrantOperator:
  replicas: 1
gitops:
  argocd:
    destination: { name: staging }
