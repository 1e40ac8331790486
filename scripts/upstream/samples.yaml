# Which of upstream's examples the tests use: by source (see sources.ts), then by file, then as KIND/NAME in the copy.
# The number is the example's position among those of its kind in the file, from 0.
# A field after it marks an example that kube-apiserver 1.34 rejects, and says where.
authorino-operator@v0.25.2:
  README.md:
    Authorino/authorino-operator-readme-authorino-2: 1
    Authorino/authorino-operator-readme-authorino: 0
  config/samples/authorino-operator_v1beta1_authorino.yaml:
    Authorino/authorino-operator-authorino-operator-v1beta1-authorino-authorino-sample: 0
  config/samples/authorino-operator_v1beta2_authconfig.yaml:
    AuthConfig/authorino-operator-authorino-operator-v1beta2-authconfig-my-api-protection: [0, 'apiVersion']
  config/samples/authorino-operator_v1beta3_authconfig.yaml:
    AuthConfig/authorino-operator-authorino-operator-v1beta3-authconfig-my-api-protection: 0
authorino@v0.26.2:
  docs/features.md:
    AuthConfig/authorino-features-my-api-protection-2: 1
    AuthConfig/authorino-features-my-api-protection-3: 2
    AuthConfig/authorino-features-my-api-protection-4: 3
    AuthConfig/authorino-features-my-api-protection-5: 4
    AuthConfig/authorino-features-my-api-protection: 0
    AuthConfig/authorino-features-my-authconfig: [6, 'spec.hosts']
    AuthConfig/authorino-features-talker-api-protection: [5, 'spec.authorization.allowed-endpoints.patternMatching.patterns[0].pattern']
  docs/getting-started.md:
    AuthConfig/authorino-getting-started-my-api-protection: 0
    Authorino/authorino-getting-started-authorino-2: 1
    Authorino/authorino-getting-started-authorino-3: 2
    Authorino/authorino-getting-started-authorino-4: 3
    Authorino/authorino-getting-started-authorino: 0
  docs/user-guides/anonymous-access.md:
    AuthConfig/authorino-anonymous-access-talker-api-protection: 0
  docs/user-guides/api-key-authentication.md:
    AuthConfig/authorino-api-key-authentication-talker-api-protection: 0
  docs/user-guides/authenticated-rate-limiting-envoy-dynamic-metadata.md:
    AuthConfig/authorino-authenticated-rate-limiting-envoy-dynamic-metadata-talker-api-protection: 0
  docs/user-guides/authzed.md:
    AuthConfig/authorino-authzed-talker-api-protection: 0
  docs/user-guides/caching.md:
    AuthConfig/authorino-caching-talker-api-protection: 0
  docs/user-guides/deny-with-redirect-to-login.md:
    AuthConfig/authorino-deny-with-redirect-to-login-matrix-quotes-protection-2: 1
    AuthConfig/authorino-deny-with-redirect-to-login-matrix-quotes-protection: 0
  docs/user-guides/edge-authentication-architecture-festival-wristbands.md:
    AuthConfig/authorino-edge-authentication-architecture-festival-wristbands-edge-auth: 0
    AuthConfig/authorino-edge-authentication-architecture-festival-wristbands-talker-api-protection: 1
    Authorino/authorino-edge-authentication-architecture-festival-wristbands-authorino: 0
  docs/user-guides/envoy-jwt-authn-and-authorino.md:
    AuthConfig/authorino-envoy-jwt-authn-and-authorino-talker-api-protection: 0
  docs/user-guides/external-metadata.md:
    AuthConfig/authorino-external-metadata-talker-api-protection: 0
  docs/user-guides/http-basic-authentication.md:
    AuthConfig/authorino-http-basic-authentication-talker-api-protection: 0
  docs/user-guides/injecting-data.md:
    AuthConfig/authorino-injecting-data-talker-api-protection: 0
  docs/user-guides/json-pattern-matching-authorization.md:
    AuthConfig/authorino-json-pattern-matching-authorization-talker-api-protection: 0
  docs/user-guides/keycloak-authorization-services.md:
    AuthConfig/authorino-keycloak-authorization-services-talker-api-protection: 0
  docs/user-guides/kubernetes-subjectaccessreview.md:
    AuthConfig/authorino-kubernetes-subjectaccessreview-talker-api-protection: 0
  docs/user-guides/kubernetes-tokenreview.md:
    AuthConfig/authorino-kubernetes-tokenreview-talker-api-protection: 0
  docs/user-guides/mtls-authentication.md:
    AuthConfig/authorino-mtls-authentication-talker-api-protection-2: 1
    AuthConfig/authorino-mtls-authentication-talker-api-protection: 0
    Authorino/authorino-mtls-authentication-authorino: 0
  docs/user-guides/oauth2-token-introspection.md:
    AuthConfig/authorino-oauth2-token-introspection-talker-api-protection: 0
  docs/user-guides/observability.md:
    Authorino/authorino-observability-authorino: 0
  docs/user-guides/oidc-jwt-authentication.md:
    AuthConfig/authorino-oidc-jwt-authentication-talker-api-protection: 0
  docs/user-guides/oidc-rbac.md:
    AuthConfig/authorino-oidc-rbac-talker-api-protection: 0
  docs/user-guides/oidc-user-info.md:
    AuthConfig/authorino-oidc-user-info-talker-api-protection: 0
  docs/user-guides/opa-authorization.md:
    AuthConfig/authorino-opa-authorization-talker-api-protection: 0
  docs/user-guides/passing-credentials.md:
    AuthConfig/authorino-passing-credentials-talker-api-protection: 0
  docs/user-guides/resource-level-authorization-uma.md:
    AuthConfig/authorino-resource-level-authorization-uma-talker-api-protection: 0
  docs/user-guides/sharding.md:
    AuthConfig/authorino-sharding-auth-config-1: 0
    AuthConfig/authorino-sharding-auth-config-2: 1
    Authorino/authorino-sharding-authorino-production: 1
    Authorino/authorino-sharding-authorino-staging: 0
  docs/user-guides/token-normalization.md:
    AuthConfig/authorino-token-normalization-talker-api-protection: 0
  docs/user-guides/validating-webhook.md:
    AuthConfig/authorino-validating-webhook-authconfig-validator: 0
    AuthConfig/authorino-validating-webhook-myapp-protection-10: 11
    AuthConfig/authorino-validating-webhook-myapp-protection-2: 2
    AuthConfig/authorino-validating-webhook-myapp-protection-3: 3
    AuthConfig/authorino-validating-webhook-myapp-protection-4: 4
    AuthConfig/authorino-validating-webhook-myapp-protection-5: 5
    AuthConfig/authorino-validating-webhook-myapp-protection-6: 6
    AuthConfig/authorino-validating-webhook-myapp-protection-7: 7
    AuthConfig/authorino-validating-webhook-myapp-protection-8: 8
    AuthConfig/authorino-validating-webhook-myapp-protection-9: 10
    AuthConfig/authorino-validating-webhook-myapp-protection: 1
    Authorino/authorino-validating-webhook-authorino: 0
dns-operator@v0.17.1:
  config/samples/kuadrant.io_v1alpha1_dnsrecord.yaml:
    DNSRecord/dns-operator-kuadrant-io-v1alpha1-dnsrecord-dnsrecord-sample: 0
  docs/coredns/configuration.md:
    DNSRecord/dns-operator-configuration-dnsrecord-k-example-com-zone-config-2: 1
    DNSRecord/dns-operator-configuration-dnsrecord-k-example-com-zone-config-3: 2
    DNSRecord/dns-operator-configuration-dnsrecord-k-example-com-zone-config: 0
    DNSRecord/dns-operator-configuration-geo-example: 5
    DNSRecord/dns-operator-configuration-kuadrant-active-groups-cname: 4
    DNSRecord/dns-operator-configuration-parent-zone-delegation-k-example-com: 3
    DNSRecord/dns-operator-configuration-weighted-example: 6
kuadrant-operator@v1.5.2:
  cmd/extensions/oidc-policy/config/samples/extensions_kuadrant_v1alpha1_oidcpolicy.yaml:
    OIDCPolicy/kuadrant-operator-extensions-kuadrant-v1alpha1-oidcpolicy-oidcpolicy-sample: [0, 'spec.provider.cliendID']
  cmd/extensions/plan-policy/config/samples/extensions_kuadrant_v1alpha1_planpolicy.yaml:
    PlanPolicy/kuadrant-operator-extensions-kuadrant-v1alpha1-planpolicy-planpolicy-sample: 0
  config/install/configure/redis-storage/limitador.yaml:
    Limitador/kuadrant-operator-limitador-limitador: 0
  config/install/configure/standard/authorino.yaml:
    Authorino/kuadrant-operator-authorino-authorino: 0
  config/install/configure/standard/kuadrant.yaml:
    Kuadrant/kuadrant-operator-kuadrant-kuadrant: 0
  config/install/configure/standard/limitador.yaml:
    Limitador/kuadrant-operator-limitador-limitador-2: 0
  config/samples/kuadrant_v1_authpolicy.yaml:
    AuthPolicy/kuadrant-operator-kuadrant-v1-authpolicy-authpolicy-sample: 0
  config/samples/kuadrant_v1_dnspolicy.yaml:
    DNSPolicy/kuadrant-operator-kuadrant-v1-dnspolicy-dnspolicy-sample: 0
  config/samples/kuadrant_v1_ratelimitpolicy.yaml:
    RateLimitPolicy/kuadrant-operator-kuadrant-v1-ratelimitpolicy-ratelimitpolicy-sample: 0
  config/samples/kuadrant_v1_tlspolicy.yaml:
    TLSPolicy/kuadrant-operator-kuadrant-v1-tlspolicy-tlspolicy-sample: 0
  config/samples/kuadrant_v1alpha1_tokenratelimitpolicy.yaml:
    TokenRateLimitPolicy/kuadrant-operator-kuadrant-v1alpha1-tokenratelimitpolicy-token-limit-free: [0, 'spec.limits.gold.rates[0].window']
  config/samples/kuadrant_v1beta1_kuadrant.yaml:
    Kuadrant/kuadrant-operator-kuadrant-v1beta1-kuadrant-kuadrant-sample: 0
  doc/extensions/oidcpolicy.md:
    OIDCPolicy/kuadrant-operator-oidcpolicy-my-oidc-policy: 0
    OIDCPolicy/kuadrant-operator-oidcpolicy-my-oidc-policy-2: [1, 'spec.provider']
  doc/extensions/planpolicy.md:
    PlanPolicy/kuadrant-operator-planpolicy-my-plan-policy: 0
    PlanPolicy/kuadrant-operator-planpolicy-my-gateway-plan: [2, 'spec.plans']
    PlanPolicy/kuadrant-operator-planpolicy-my-route-plan: [1, 'spec.plans']
  doc/install/install-make.md:
    Kuadrant/kuadrant-operator-install-make-kuadrant: 0
  doc/install/mtls-configuration.md:
    Kuadrant/kuadrant-operator-mtls-configuration-kuadrant-sample-2: 1
    Kuadrant/kuadrant-operator-mtls-configuration-kuadrant-sample-3: 2
    Kuadrant/kuadrant-operator-mtls-configuration-kuadrant-sample-4: 3
    Kuadrant/kuadrant-operator-mtls-configuration-kuadrant-sample: 0
  doc/observability/README.md:
    Kuadrant/kuadrant-operator-observability-kuadrant: 0
  doc/observability/envoy-access-logs.md:
    Kuadrant/kuadrant-operator-envoy-access-logs-kuadrant: 0
  doc/observability/tracing.md:
    Kuadrant/kuadrant-operator-tracing-kuadrant: 0
    Limitador/kuadrant-operator-tracing-limitador-2: 1
    Limitador/kuadrant-operator-tracing-limitador: 0
    Authorino/kuadrant-operator-tracing-authorino: [0, 'spec.listener']
  doc/overviews/auth-x509.md:
    AuthPolicy/kuadrant-operator-auth-x509-x509-auth: 0
    AuthPolicy/kuadrant-operator-auth-x509-x509-header-only: 1
  doc/overviews/auth.md:
    AuthPolicy/kuadrant-operator-auth-network-based-auth: 3
  doc/overviews/telemetrypolicy.md:
    TelemetryPolicy/kuadrant-operator-telemetrypolicy-user-group: 0
  doc/overviews/tls.md:
    TLSPolicy/kuadrant-operator-tls-my-tls-policy: [0, 'spec.issuerRef']
  doc/overviews/token-rate-limiting.md:
    AuthPolicy/kuadrant-operator-token-rate-limiting-api-auth: 0
    TokenRateLimitPolicy/kuadrant-operator-token-rate-limiting-llm-protection: 0
    TokenRateLimitPolicy/kuadrant-operator-token-rate-limiting-org-quotas: 1
  doc/reference/dnspolicy.md:
    DNSPolicy/kuadrant-operator-dnspolicy-my-dns-policy: 0
  doc/reference/tokenratelimitpolicy.md:
    TokenRateLimitPolicy/kuadrant-operator-tokenratelimitpolicy-basic-token-limit: 0
    TokenRateLimitPolicy/kuadrant-operator-tokenratelimitpolicy-org-wide-limits: 2
    TokenRateLimitPolicy/kuadrant-operator-tokenratelimitpolicy-user-token-limits: 1
  doc/user-guides/auth/anonymous-access.md:
    AuthPolicy/kuadrant-operator-anonymous-access-route-auth: 0
    AuthPolicy/kuadrant-operator-anonymous-access-rule-2-auth: 1
  doc/user-guides/auth/app-id-app-key-authentication.md:
    AuthPolicy/kuadrant-operator-app-id-app-key-authentication-app-id-key-auth: 0
    RateLimitPolicy/kuadrant-operator-app-id-app-key-authentication-app-rate-limits: 0
  doc/user-guides/auth/auth-for-app-devs-and-platform-engineers.md:
    AuthPolicy/kuadrant-operator-auth-for-app-devs-and-platform-engineers-gw-auth: 2
    AuthPolicy/kuadrant-operator-auth-for-app-devs-and-platform-engineers-toystore-admins: 1
    AuthPolicy/kuadrant-operator-auth-for-app-devs-and-platform-engineers-toystore-authn: 0
  doc/user-guides/auth/x509-tier1-gateway-api-validation.md:
    AuthPolicy/kuadrant-operator-x509-tier1-gateway-api-validation-x509-auth-policy: 0
  doc/user-guides/auth/x509-tier3-header-only.md:
    AuthPolicy/kuadrant-operator-x509-tier3-header-only-x509-header-client-cert: 1
    AuthPolicy/kuadrant-operator-x509-tier3-header-only-x509-header-custom: 2
    AuthPolicy/kuadrant-operator-x509-tier3-header-only-x509-header-xfcc: 0
  doc/user-guides/dns/basic-dns-configuration.md:
    DNSPolicy/kuadrant-operator-basic-dns-configuration-basic-dnspolicy: 0
  doc/user-guides/dns/core-dns.md:
    DNSPolicy/kuadrant-operator-core-dns-external-dns-2: 1
    DNSPolicy/kuadrant-operator-core-dns-external-dns: 0
  doc/user-guides/dns/dns-excluding-specific-addresses.md:
    DNSPolicy/kuadrant-operator-dns-excluding-specific-addresses-prod-web: 0
  doc/user-guides/dns/load-balanced-dns.md:
    DNSPolicy/kuadrant-operator-load-balanced-dns-dnspolicy-gateway2-2: 2
    DNSPolicy/kuadrant-operator-load-balanced-dns-dnspolicy-gateway2: 1
    DNSPolicy/kuadrant-operator-load-balanced-dns-prod-web: [0, 'spec.providerRef']
  doc/user-guides/egress/credential-injection.md:
    AuthPolicy/kuadrant-operator-credential-injection-httpbin-external-auth: 0
  doc/user-guides/egress/dns-routing.md:
    DNSPolicy/kuadrant-operator-dns-routing-egress-dns: 0
  doc/user-guides/egress/egress-gateway.md:
    AuthPolicy/kuadrant-operator-egress-gateway-workload-identity: 0
    RateLimitPolicy/kuadrant-operator-egress-gateway-egress-per-workload: 1
    RateLimitPolicy/kuadrant-operator-egress-gateway-egress-ratelimit: 0
  doc/user-guides/full-walkthrough/secure-protect-connect.md:
    AuthPolicy/kuadrant-operator-secure-protect-connect-gateway-auth: 0
    AuthPolicy/kuadrant-operator-secure-protect-connect-toystore-auth: 1
    DNSPolicy/kuadrant-operator-secure-protect-connect-gateway-dnspolicy: 0
    RateLimitPolicy/kuadrant-operator-secure-protect-connect-gateway-rlp: 0
    RateLimitPolicy/kuadrant-operator-secure-protect-connect-toystore-rlp: 1
    TLSPolicy/kuadrant-operator-secure-protect-connect-gateway-tls: 0
  doc/user-guides/observability/limitador-metrics.md:
    AuthPolicy/kuadrant-operator-limitador-metrics-toystore: 0
    RateLimitPolicy/kuadrant-operator-limitador-metrics-toystore: 0
  doc/user-guides/observability/monitors.md:
    Kuadrant/kuadrant-operator-monitors-kuadrant-sample: 0
  doc/user-guides/observability/token-metrics.md:
    AuthPolicy/kuadrant-operator-token-metrics-llm-api-keys: 0
    TelemetryPolicy/kuadrant-operator-token-metrics-user-group: 0
    TokenRateLimitPolicy/kuadrant-operator-token-metrics-token-limits: 0
  doc/user-guides/oidcpolicy/oidc-gitlab.md:
    OIDCPolicy/kuadrant-operator-oidc-gitlab-baker-auth-2: [1, 'spec.auth.claims.groups_direct']
    OIDCPolicy/kuadrant-operator-oidc-gitlab-baker-auth: [0, 'spec.provider.issuerURL']
  doc/user-guides/planpolicy/plan-based-rate-limiting.md:
    AuthPolicy/kuadrant-operator-plan-based-rate-limiting-toystore: 0
    PlanPolicy/kuadrant-operator-plan-based-rate-limiting-toystore-plans: 0
  doc/user-guides/ratelimiting/authenticated-rl-for-app-developers-grpc-services.md:
    AuthPolicy/kuadrant-operator-authenticated-rl-for-app-developers-grpc-services-grpcbin-auth: 0
    RateLimitPolicy/kuadrant-operator-authenticated-rl-for-app-developers-grpc-services-grpcbin-rlp: 0
    RateLimitPolicy/kuadrant-operator-authenticated-rl-for-app-developers-grpc-services-grpcbin-unary-rlp: 1
  doc/user-guides/ratelimiting/authenticated-rl-with-jwt-and-k8s-authnz.md:
    AuthPolicy/kuadrant-operator-authenticated-rl-with-jwt-and-k8s-authnz-toystore-protection: 0
    RateLimitPolicy/kuadrant-operator-authenticated-rl-with-jwt-and-k8s-authnz-toystore: 0
  doc/user-guides/ratelimiting/gateway-rl-for-cluster-operators.md:
    RateLimitPolicy/kuadrant-operator-gateway-rl-for-cluster-operators-gw-rlp: 0
  doc/user-guides/ratelimiting/multi-auth-rlp-diff-section.md:
    RateLimitPolicy/kuadrant-operator-multi-auth-rlp-diff-section-gw-rlp-external: 0
    RateLimitPolicy/kuadrant-operator-multi-auth-rlp-diff-section-gw-rlp-local: 1
  doc/user-guides/ratelimiting/multi-auth-rlp-same-section.md:
    AuthPolicy/kuadrant-operator-multi-auth-rlp-same-section-toystore: 0
    RateLimitPolicy/kuadrant-operator-multi-auth-rlp-same-section-toystore-alice: 1
    RateLimitPolicy/kuadrant-operator-multi-auth-rlp-same-section-toystore: 0
  doc/user-guides/ratelimiting/simple-rl-for-app-developers.md:
    RateLimitPolicy/kuadrant-operator-simple-rl-for-app-developers-toystore: 0
  doc/user-guides/rbac/gateway-api-personas.md:
    AuthPolicy/kuadrant-operator-gateway-api-personas-my-app-auth: 0
    RateLimitPolicy/kuadrant-operator-gateway-api-personas-my-app-ratelimit: 0
  doc/user-guides/tls/gateway-tls.md:
    TLSPolicy/kuadrant-operator-gateway-tls-prod-web: 0
  doc/user-guides/tokenratelimitpolicy/authenticated-token-ratelimiting-tutorial.md:
    AuthPolicy/kuadrant-operator-authenticated-token-ratelimiting-tutorial-trlp-tutorial-llm-api-keys: 0
    TokenRateLimitPolicy/kuadrant-operator-authenticated-token-ratelimiting-tutorial-trlp-tutorial-token-limits: 0
  examples/dnspolicy/dnspolicy-bad-strategy.yaml:
    DNSPolicy/kuadrant-operator-dnspolicy-bad-strategy-prod-web: 0
  examples/dnspolicy/dnspolicy-delegated.yaml:
    DNSPolicy/kuadrant-operator-dnspolicy-delegated-prod-web: 0
  examples/dnspolicy/dnspolicy-exclude-address.yaml:
    DNSPolicy/kuadrant-operator-dnspolicy-exclude-address-prod-web: 0
  examples/dnspolicy/dnspolicy-healthchecks.yaml:
    DNSPolicy/kuadrant-operator-dnspolicy-healthchecks-prod-web: 0
  examples/dnspolicy/dnspolicy.yaml:
    DNSPolicy/kuadrant-operator-dnspolicy-prod-web: 0
  examples/external-api-istio.yaml:
    DNSPolicy/kuadrant-operator-external-api-istio-dns: 0
    TLSPolicy/kuadrant-operator-external-api-istio-tls: 0
  examples/grpc-backend/authpolicy/authpolicy-when.yaml:
    AuthPolicy/kuadrant-operator-authpolicy-when-grpcbin-when: 0
  examples/grpc-backend/authpolicy/authpolicy.yaml:
    AuthPolicy/kuadrant-operator-authpolicy-grpcbin: 0
  examples/grpc-backend/ratelimitpolicy/ratelimitpolicy-method.yaml:
    RateLimitPolicy/kuadrant-operator-ratelimitpolicy-method-grpcbin-method-rlp: 0
  examples/grpc-backend/ratelimitpolicy/ratelimitpolicy-no-reflection.yaml:
    RateLimitPolicy/kuadrant-operator-ratelimitpolicy-no-reflection-grpcbin-rlp-no-reflection: 0
  examples/grpc-backend/ratelimitpolicy/ratelimitpolicy.yaml:
    RateLimitPolicy/kuadrant-operator-ratelimitpolicy-grpcbin-rlp: 0
  examples/toystore/authpolicy.yaml:
    AuthPolicy/kuadrant-operator-authpolicy-toystore-2: 1
    AuthPolicy/kuadrant-operator-authpolicy-toystore: [0, 'spec.rules.authentication.credentials.authorizationHeader']
  examples/toystore/authpolicy_jwt-k8s-authnz.yaml:
    AuthPolicy/kuadrant-operator-authpolicy-jwt-k8s-authnz-toystore-protection: 0
  examples/toystore/ratelimitpolicy_gateway.yaml:
    RateLimitPolicy/kuadrant-operator-ratelimitpolicy-gateway-toystore-gw: 0
  examples/toystore/ratelimitpolicy_httproute.yaml:
    RateLimitPolicy/kuadrant-operator-ratelimitpolicy-httproute-toystore-httproute: 0
  examples/toystore/tokenratelimitpolicy_httproute.yaml:
    TokenRateLimitPolicy/kuadrant-operator-tokenratelimitpolicy-httproute-token-limit-free: [0, 'spec.limits.free.rates[0].window']
  examples/x509-authentication/authpolicy.yaml:
    AuthPolicy/kuadrant-operator-authpolicy-x509-auth-policy: 0
  examples/x509-authentication/gateway-tier2-envoygateway.yaml:
    TLSPolicy/kuadrant-operator-gateway-tier2-envoygateway-mtls-gateway-tls: 0
limitador-operator:
  README.md:
    Limitador/limitador-operator-readme-limitador-sample: 0
  config/samples/limitador_v1alpha1_limitador.yaml:
    Limitador/limitador-operator-limitador-v1alpha1-limitador-limitador-sample: 0
  doc/custom-image.md:
    Limitador/limitador-operator-custom-image-limitador-instance-1-2: 1
    Limitador/limitador-operator-custom-image-limitador-instance-1: 0
  doc/rate-limit-headers.md:
    Limitador/limitador-operator-rate-limit-headers-limitador-sample: 0
  doc/resource-requirements.md:
    Limitador/limitador-operator-resource-requirements-limitador-sample-2: 2
    Limitador/limitador-operator-resource-requirements-limitador-sample: 1
  doc/storage.md:
    Limitador/limitador-operator-storage-limitador-sample-2: 1
    Limitador/limitador-operator-storage-limitador-sample-3: 2
    Limitador/limitador-operator-storage-limitador-sample-4: 3
    Limitador/limitador-operator-storage-limitador-sample-5: 4
    Limitador/limitador-operator-storage-limitador-sample-6: 5
    Limitador/limitador-operator-storage-limitador-sample-7: 6
    Limitador/limitador-operator-storage-limitador-sample: 0
  doc/tracing.md:
    Limitador/limitador-operator-tracing-limitador-sample-2: 1
    Limitador/limitador-operator-tracing-limitador-sample: 0
mcp-gateway@v0.9.0:
  README.md:
    MCPServerRegistration/mcp-gateway-readme-calendar-tools: 1
    MCPServerRegistration/mcp-gateway-readme-weather-tools: 0
  config/install/README.md:
    MCPServerRegistration/mcp-gateway-install-my-mcp-server: 0
  config/samples/mcp_v1_mcpgatewayextension.yaml:
    MCPGatewayExtension/mcp-gateway-mcp-v1-mcpgatewayextension-mcpgatewayextension-sample: 0
  config/samples/mcpserverregistration-broken-server.yaml:
    MCPServerRegistration/mcp-gateway-mcpserverregistration-broken-server-test-broken-server: 0
  config/samples/mcpserverregistration-conformance-server.yaml:
    MCPServerRegistration/mcp-gateway-mcpserverregistration-conformance-server-conformance-server: 0
  config/samples/mcpserverregistration-everything-server.yaml:
    MCPServerRegistration/mcp-gateway-mcpserverregistration-everything-server-everything-server: 0
  config/samples/mcpserverregistration-multiserver.yaml:
    MCPServerRegistration/mcp-gateway-mcpserverregistration-multiserver-calendar-service: 1
    MCPServerRegistration/mcp-gateway-mcpserverregistration-multiserver-docs-service: 4
    MCPServerRegistration/mcp-gateway-mcpserverregistration-multiserver-knowledge-service: 3
    MCPServerRegistration/mcp-gateway-mcpserverregistration-multiserver-search-service: 2
    MCPServerRegistration/mcp-gateway-mcpserverregistration-multiserver-weather-service: 0
  config/samples/mcpserverregistration-test-servers-base.yaml:
    MCPServerRegistration/mcp-gateway-mcpserverregistration-test-servers-base-test-server1: 0
    MCPServerRegistration/mcp-gateway-mcpserverregistration-test-servers-base-test-server2: 1
  config/samples/mcpserverregistration-test-servers-extended.yaml:
    MCPServerRegistration/mcp-gateway-mcpserverregistration-test-servers-extended-api-key-server: 1
    MCPServerRegistration/mcp-gateway-mcpserverregistration-test-servers-extended-custom-path-server: 2
    MCPServerRegistration/mcp-gateway-mcpserverregistration-test-servers-extended-custom-response: 5
    MCPServerRegistration/mcp-gateway-mcpserverregistration-test-servers-extended-oidc-server: 3
    MCPServerRegistration/mcp-gateway-mcpserverregistration-test-servers-extended-test-server3: 0
  config/samples/mcpvirtualserver-test1.yaml:
    MCPVirtualServer/mcp-gateway-mcpvirtualserver-test1-test1-vs: 0
  config/samples/mcpvirtualserver-test2.yaml:
    MCPVirtualServer/mcp-gateway-mcpvirtualserver-test2-test2-vs: 0
  config/samples/oauth-token-exchange/tools-call-auth.yaml:
    AuthPolicy/mcp-gateway-tools-call-auth-mcps-auth-policy: 0
  config/samples/oauth-token-exchange/tools-list-auth.yaml:
    AuthPolicy/mcp-gateway-tools-list-auth-mcp-auth-policy: 0
  config/samples/remote-github/authpolicy.yaml:
    AuthPolicy/mcp-gateway-authpolicy-github-token-replacement-policy: 1
    AuthPolicy/mcp-gateway-authpolicy-mcp-auth-policy: 0
  config/samples/remote-github/mcpserverregistration.yaml:
    MCPServerRegistration/mcp-gateway-mcpserverregistration-github: 0
  config/samples/singleserver.yaml:
    MCPServerRegistration/mcp-gateway-singleserver-test-server1: 0
  docs/guides/auditing.md:
    AuthPolicy/mcp-gateway-auditing-mcp-audit-auth-policy: 0
    AuthPolicy/mcp-gateway-auditing-mcps-audit-auth-policy: 1
  docs/guides/authentication.md:
    AuthPolicy/mcp-gateway-authentication-mcp-auth-policy: 0
  docs/guides/authorization.md:
    AuthPolicy/mcp-gateway-authorization-mcp-tool-auth-policy: 0
  docs/guides/custom-ca-certificates.md:
    MCPGatewayExtension/mcp-gateway-custom-ca-certificates-mcp-gateway: 0
    MCPServerRegistration/mcp-gateway-custom-ca-certificates-my-private-server: 1
    MCPServerRegistration/mcp-gateway-custom-ca-certificates-special-server: 0
  docs/guides/isolated-gateway-deployment.md:
    MCPGatewayExtension/mcp-gateway-isolated-gateway-deployment-team-a-gateway: 0
  docs/guides/kubernetes-mcp-server.md:
    AuthPolicy/mcp-gateway-kubernetes-mcp-server-kubernetes-mcp-auth-policy: 0
    MCPServerRegistration/mcp-gateway-kubernetes-mcp-server-kubernetes-mcp-server: 0
  docs/guides/migrating-mcpgatewayextension.md:
    MCPGatewayExtension/mcp-gateway-migrating-mcpgatewayextension-my-mcp-gateway-2: 1
    MCPGatewayExtension/mcp-gateway-migrating-mcpgatewayextension-my-mcp-gateway-3: 2
    MCPGatewayExtension/mcp-gateway-migrating-mcpgatewayextension-my-mcp-gateway-4: 3
    MCPGatewayExtension/mcp-gateway-migrating-mcpgatewayextension-my-mcp-gateway-5: 4
    MCPGatewayExtension/mcp-gateway-migrating-mcpgatewayextension-my-mcp-gateway: [0, 'spec.targetRef.sectionName']
  docs/guides/register-mcp-servers.md:
    MCPGatewayExtension/mcp-gateway-register-mcp-servers-mcp-extension: 0
    MCPServerRegistration/mcp-gateway-register-mcp-servers-my-mcp-server: 0
  docs/guides/tool-discovery.md:
    MCPServerRegistration/mcp-gateway-tool-discovery-scheduling-server: 1
    MCPServerRegistration/mcp-gateway-tool-discovery-weather-server: 0
  docs/guides/url-elicitation.md:
    MCPServerRegistration/mcp-gateway-url-elicitation-my-server: 0
  docs/guides/user-based-tool-filter.md:
    AuthPolicy/mcp-gateway-user-based-tool-filter-mcp-auth-policy: 0
  docs/guides/user-specific-tools.md:
    MCPServerRegistration/mcp-gateway-user-specific-tools-my-user-scoped-server: 0
  docs/guides/virtual-mcp-servers.md:
    MCPVirtualServer/mcp-gateway-virtual-mcp-servers-data-tools: 1
    MCPVirtualServer/mcp-gateway-virtual-mcp-servers-dev-tools: 0
  docs/reference/mcpserverregistration.md:
    MCPServerRegistration/mcp-gateway-mcpserverregistration-my-server: 0
  docs/release-notes/1109-api-v1-migration.md:
    MCPServerRegistration/mcp-gateway-1109-api-v1-migration-my-server-2: 1
    MCPServerRegistration/mcp-gateway-1109-api-v1-migration-my-server: 0
  docs/tutorials/external-mcp-server.md:
    AuthPolicy/mcp-gateway-external-mcp-server-mcp-auth-policy: 0
    MCPServerRegistration/mcp-gateway-external-mcp-server-github: [0, 'spec.toolPrefix']
trustee-operator@v0.21.0:
  config/samples/all-in-one/kbsconfig_sample.yaml:
    KbsConfig/kbsconfig-all-in-one: 0
  config/samples/microservices/kbsconfig_sample.yaml:
    KbsConfig/kbsconfig-microservices: 0
  config/samples/trusteeconfig_sample.yaml:
    TrusteeConfig/trusteeconfig-sample: [0, 'spec.attestationTokenVerificationSpec.certificate']
  tests/e2e/sample-attester-https/07-kbsconfig_sample.yaml:
    KbsConfig/kbsconfig-https: 0
  tests/e2e/sample-attester/08-kbsconfig_sample.yaml:
    KbsConfig/kbsconfig-sample-attester: 0
  tests/e2e/sample-trusteeconfig-restricted/10-trusteeconfig.yaml:
    TrusteeConfig/trusteeconfig-restricted: 0
  tests/e2e/sample-trusteeconfig/10-trusteeconfig.yaml:
    TrusteeConfig/trusteeconfig-permissive: 0
