# trustee-operator and the one instance that it can run, in its own namespace, beside a tenant that needs no operator.
kuadrantOperator: { enabled: false }
trustee:
  operator: { enabled: true }
  tenants:
    - name: trustee-operator-system
      mode: operator
    - name: payments
