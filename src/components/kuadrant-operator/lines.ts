/** What differs in kuadrant-operator from one line of Kuadrant to the next. Its APIs tell their own differences. */
import type { UpgradeNote } from '../../core/plan';
import type { PerLine } from '../../core/releases';
import { allow, MANAGE, type PolicyRule, READ, reconcile, STATUS } from '../base/rbac';
import { PORTAL_READS, type Reach } from './rbac';

const PORTAL = 'devportal.kuadrant.io';

/** The ports that gateways call, by name, where a line has them. */
export const GATEWAY_PORTS = { grpc: 50051, wasm: 8082 };

export interface OperatorLine extends Reach {
  /** The ports that gateways call. Each has a Service. */
  readonly gatewayPorts: Readonly<Record<string, number>>;
  /** The variables that it alone has. */
  readonly env: readonly { readonly name: string; readonly value: string }[];
  /** Exactly what upstream grants the developer portal's controller. */
  readonly portalRules: readonly PolicyRule[];
}

export const OPERATOR_LINES: PerLine<OperatorLine> = {
  '1.4': {
    gatewayPorts: {},
    env: [],
    routes: ['httproutes'],
    extensionPolicies: 'oidcpolicies planpolicies telemetrypolicies',
    wasmPlugins: MANAGE,
    portalRules: [
      allow('', 'secrets', MANAGE),
      allow(PORTAL, 'apikeys apiproducts', MANAGE),
      ...reconcile(PORTAL, 'apikeys apiproducts'),
      allow('kuadrant.io', 'authpolicies', READ),
      ...PORTAL_READS,
    ],
  },
  '1.5': {
    gatewayPorts: GATEWAY_PORTS,
    env: [{ name: 'EXTENSIONS_DESCRIPTOR_SERVICE_PORT', value: String(GATEWAY_PORTS.grpc) }],
    routes: ['grpcroutes', 'httproutes'],
    extensionPolicies: 'oidcpolicies planpolicies telemetrypolicies threatpolicies',
    // It only clears away those of 1.4.
    wasmPlugins: 'delete',
    portalRules: [
      allow('', 'secrets', `${READ} create delete`),
      allow(PORTAL, 'apikeys', READ),
      allow(PORTAL, 'apikeyapprovals apikeyrequests apiproducts', MANAGE),
      allow(PORTAL, 'apikeyapprovals/status apikeys/status apiproducts/status', STATUS),
      ...reconcile(PORTAL, 'apikeyrequests'),
      allow('kuadrant.io', 'authpolicies kuadrants', READ),
      ...PORTAL_READS,
    ],
  },
};

export const UPGRADE_NOTES: readonly UpgradeNote[] = [
  {
    into: '1.5',
    message:
      'On Istio, the new operator deletes the WasmPlugin of each gateway and writes an EnvoyFilter in its place. From that deletion until the gateway has loaded the new filter, requests can pass with no authentication and no limits, or fail.',
    remedy: `Upgrade when the gateways can be taken out of service. First let them reach kuadrant-operator on the ports ${GATEWAY_PORTS.wasm} and ${GATEWAY_PORTS.grpc}, since they fetch the module from it.`,
    affects: { crd: 'wasmplugins.extensions.istio.io', labelSelector: 'kuadrant.io/managed=true' },
    undoing:
      'On Istio, the older operator writes a WasmPlugin for each gateway, and the EnvoyFilter of the newer one may stay. That filter fetches its module from a port that is gone. The older developer portal cannot work with the newer APIKeys.',
  },
];
