# The one Gateway of all the routes, with defaults that their own policies replace or join.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: public
  namespace: edge
spec:
  gatewayClassName: istio
  listeners:
    - name: http
      port: 80
      protocol: HTTP
      hostname: "*.example.com"
      allowedRoutes:
        namespaces: { from: All }
---
apiVersion: kuadrant.io/v1
kind: AuthPolicy
metadata:
  name: staff-only
  namespace: edge
spec:
  targetRef: { group: gateway.networking.k8s.io, kind: Gateway, name: public }
  defaults:
    rules:
      authentication:
        staff:
          jwt: { issuerUrl: https://sso.example.com/staff }
---
apiVersion: kuadrant.io/v1
kind: RateLimitPolicy
metadata:
  name: ceiling
  namespace: edge
spec:
  targetRef: { group: gateway.networking.k8s.io, kind: Gateway, name: public }
  defaults:
    strategy: merge
    limits:
      ceiling:
        rates:
          - { limit: 1000, window: 1s }
