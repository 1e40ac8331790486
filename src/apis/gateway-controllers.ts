/** The controller of the gateways that OpenShift itself runs, which are Istio's under another name. */
export const OPENSHIFT_GATEWAY_CONTROLLER = 'openshift.io/gateway-controller/v1';

/**
 * The gateway providers that Kuadrant configures. It knows each by its stock controller name, and by the names in a
 * variable of the operator, with commas. The variable adds to the stock name and cannot take it away.
 */
export const GATEWAY_PROVIDERS = {
  istio: {
    name: 'Istio',
    controller: 'istio.io/gateway-controller',
    variable: 'ISTIO_GATEWAY_CONTROLLER_NAMES',
    option: ['kuadrantOperator', 'istioGatewayControllerNames'],
  },
  envoyGateway: {
    name: 'Envoy Gateway',
    controller: 'gateway.envoyproxy.io/gatewayclass-controller',
    variable: 'ENVOY_GATEWAY_GATEWAY_CONTROLLER_NAMES',
    option: ['kuadrantOperator', 'envoyGatewayControllerNames'],
  },
} as const;

/** How the operator that reads those variables is known, whoever installed it: by its labels and by this variable. */
export const GATEWAY_OPERATOR = { labelSelector: 'app=kuadrant', variable: 'RELATED_IMAGE_WASMSHIM' } as const;
