# A route with two rules, and a policy of each kind. The benchmark fills in NAME and TEAM.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: NAME
  namespace: TEAM
  annotations:
    cdk8s-umbrella/external: Service/NAME
spec:
  parentRefs:
    - { name: public, namespace: edge }
  hostnames: [TEAM.example.com]
  rules:
    - matches:
        - path: { type: PathPrefix, value: /NAME/ }
      backendRefs:
        - { name: NAME, port: 80 }
    - matches:
        - path: { type: PathPrefix, value: /NAME/orders/ }
          method: POST
      backendRefs:
        - { name: NAME, port: 80 }
---
apiVersion: kuadrant.io/v1
kind: AuthPolicy
metadata:
  name: NAME
  namespace: TEAM
spec:
  targetRef: { group: gateway.networking.k8s.io, kind: HTTPRoute, name: NAME }
  rules:
    authentication:
      sso:
        jwt: { issuerUrl: https://sso.example.com/TEAM }
    authorization:
      NAME:
        patternMatching:
          patterns:
            - predicate: "'NAME' in auth.identity.groups"
    response:
      success:
        filters:
          identity:
            json:
              properties:
                sub: { expression: auth.identity.sub }
---
apiVersion: kuadrant.io/v1
kind: RateLimitPolicy
metadata:
  name: NAME
  namespace: TEAM
spec:
  targetRef: { group: gateway.networking.k8s.io, kind: HTTPRoute, name: NAME }
  limits:
    per-user:
      rates:
        - { limit: 100, window: 1m }
      counters:
        - expression: auth.identity.sub
