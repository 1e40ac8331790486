/** What `init --gateway` adds to a project: the add-ons, a gateway, and a small API behind an API key and a limit. */
import { GATEWAY_PROVIDERS } from '../../apis/gateway-controllers';
import { PRESETS } from '../../components/addons/presets';
import { UmbrellaError } from '../../core/finding';
import type { Setting } from './settings';

export const GATEWAYS = ['envoy-gateway', 'istio'] as const;
/** A preset's name, which is also that of its GatewayClass. */
export type GatewayName = (typeof GATEWAYS)[number];

export function gatewayNamed(name: string): GatewayName {
  const found = GATEWAYS.find((each) => each === name);
  if (found) return found;
  throw new UmbrellaError(`"${name}" is not a gateway that Kuadrant works with\n  Use ${GATEWAYS.join(' or ')}.`);
}

/** The versions are written out, so that upgrading this package does not upgrade the cluster. */
export function addonsSetting(gateway: GatewayName): Setting {
  const names = ['gateway-api', 'cert-manager', gateway] as const;
  return {
    key: 'addons',
    description:
      'Installed in this order, before Kuadrant. Remove any that the cluster has. `version` is that of the chart.',
    value: names.map((name) => ({ name, version: PRESETS[name].version })),
    active: true,
  };
}

export const HOSTNAME = 'api.example.com';
/** Kubernetes' own test server. It answers with the name of its pod. */
export const BACKEND = { image: 'registry.k8s.io/e2e-test-images/agnhost:2.53', command: 'serve-hostname', port: 9376 };

/** Istio makes its class itself. For Envoy Gateway, the parameters are the preset's, and name the proxy's image. */
export const ENVOY_CLASS = {
  controllerName: GATEWAY_PROVIDERS.envoyGateway.controller,
  parametersRef: {
    group: 'gateway.envoyproxy.io',
    kind: 'EnvoyProxy',
    name: 'envoy-gateway',
    namespace: PRESETS['envoy-gateway'].namespace,
  },
};

/** @param marker what starts a comment */
export function keyAdvice(marker: string): string {
  return `Every request needs an API key, and there is none yet. This makes one:
  kubectl -n kuadrant-system create secret generic alice --from-literal=api_key="$(openssl rand -hex 24)"
  kubectl -n kuadrant-system label secret alice app=hello authorino.kuadrant.io/managed-by=authorino
Send it as the header "Authorization: APIKEY <key>".`.replace(/^/gm, `${marker} `);
}
