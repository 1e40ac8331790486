extends: ../defaults.yaml
version: 1.5.1 # Production follows staging.
authorino:
  replicas: 3
trustee:
  tenants:
    - name: payments
    - name: research
gitops:
  argocd:
    destination: { name: prod-eu }
