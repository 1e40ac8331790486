import { parseAllDocuments } from 'yaml';

/** Valid resources of other projects' kinds, to mutate. */
export const NEIGHBOUR_SAMPLES: any[] = parseAllDocuments(`
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: { name: edge }
spec:
  gatewayClassName: istio
  addresses: [{ type: IPAddress, value: 10.0.0.1 }, { type: Hostname, value: edge.example.com }]
  infrastructure: { labels: { example.com/team: a } }
  listeners:
    - { name: http, port: 80, protocol: HTTP, allowedRoutes: { namespaces: { from: All } } }
    - { name: https, port: 443, protocol: HTTPS, hostname: '*.example.com', tls: { certificateRefs: [{ name: tls }] } }
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: { name: api }
spec:
  parentRefs: [{ name: edge, sectionName: http }, { name: edge, namespace: other, sectionName: http }]
  rules:
    - matches: [{ path: { type: PathPrefix, value: /v1 }, headers: [{ name: x-a, value: b }] }]
      filters: [{ type: URLRewrite, urlRewrite: { path: { type: ReplacePrefixMatch, replacePrefixMatch: / } } }]
      backendRefs: [{ name: api, port: 80 }]
      timeouts: { request: 10s, backendRequest: 2s }
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata: { name: api }
spec:
  parentRefs: [{ name: edge }]
  rules:
    - matches: [{ method: { service: com.Example, method: Get } }]
      filters: [{ type: RequestMirror, requestMirror: { backendRef: { name: copy, port: 80 }, percent: 5 } }]
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: { name: tls }
spec: { secretName: tls, dnsNames: [example.com], issuerRef: { name: ca }, privateKey: { algorithm: ECDSA } }
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: { name: ca }
spec: { vault: { server: 'https://vault', path: pki, caBundle: aGk=, auth: { tokenSecretRef: { name: token } } } }
`).map((document) => document.toJS());
