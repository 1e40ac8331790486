import { toYaml } from '../../synth/yaml/emit';
import { BACKEND, ENVOY_CLASS, type GatewayName, HOSTNAME, keyAdvice } from './gateway';

export const API_FILE = 'api.yaml';

const GATEWAY_CLASS = `---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: { name: envoy-gateway }
${toYaml({ spec: ENVOY_CLASS })}`;

/** The gateway and the protected route of a stack file. */
export function apiManifests(gateway: GatewayName): string {
  return `# A gateway, and one API behind it. Put your own host name and Service in place of the examples.
apiVersion: v1
kind: Namespace
metadata: { name: api }
${gateway === 'envoy-gateway' ? GATEWAY_CLASS : ''}---
# It serves plain HTTP. Add an HTTPS listener and a TLSPolicy before real keys pass through it.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: { name: gateway, namespace: api }
spec:
  gatewayClassName: ${gateway}
  listeners:
    - { name: http, hostname: ${HOSTNAME}, port: 80, protocol: HTTP }
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: { name: route, namespace: api }
spec:
  parentRefs:
    - name: gateway
  rules:
    - backendRefs:
        - { name: hello, port: 80 }
---
${keyAdvice('#')}
apiVersion: kuadrant.io/v1
kind: AuthPolicy
metadata: { name: auth, namespace: api }
spec:
  targetRef: { group: gateway.networking.k8s.io, kind: HTTPRoute, name: route }
  rules:
    authentication:
      api-key:
        apiKey:
          selector:
            matchLabels: { app: hello, authorino.kuadrant.io/managed-by: authorino }
        credentials:
          authorizationHeader: { prefix: APIKEY }
    # A rate limit sees only what is handed on here.
    response:
      success:
        filters:
          identity:
            json:
              properties:
                userid: { expression: auth.identity.metadata.name }
---
apiVersion: kuadrant.io/v1
kind: RateLimitPolicy
metadata: { name: limit, namespace: api }
spec:
  targetRef: { group: gateway.networking.k8s.io, kind: HTTPRoute, name: route }
  limits:
    per-user:
      rates:
        - { limit: 100, window: 1m }
      counters:
        - expression: auth.identity.userid
---
apiVersion: v1
kind: Service
metadata: { name: hello, namespace: api }
spec:
  selector: { app: hello }
  ports:
    - { name: http, port: 80, targetPort: ${BACKEND.port} }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: hello, namespace: api }
spec:
  selector:
    matchLabels: { app: hello }
  template:
    metadata:
      labels: { app: hello }
    spec:
      automountServiceAccountToken: false
      containers:
        - name: hello
          image: ${BACKEND.image}
          args: [${BACKEND.command}]
          ports:
            - containerPort: ${BACKEND.port}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
`;
}
