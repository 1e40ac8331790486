import type { StackOptions } from '../../../imports/options';
import type { ComponentTraits, Requirement } from '../../core/plan';
import type { Settings } from '../../values/settings';
import { inLine, releaseOf } from '../base/context';
import { addPreset, crdsIn, crdsOf, gatewayApi, healthOf, SELF_MANAGED_KUADRANT } from '../base/traits';
import { SAFEGUARDS } from './env';
import { OPERATOR_LINES, UPGRADE_NOTES } from './lines';

const POLICIES = [
  ...['AuthPolicy', 'RateLimitPolicy', 'TokenRateLimitPolicy', 'DNSPolicy', 'TLSPolicy'],
  ...['OIDCPolicy', 'PlanPolicy', 'TelemetryPolicy'],
];

const CRDS = crdsOf('Kuadrant', ...POLICIES, 'APIProduct', 'APIKey', 'APIKeyRequest', 'APIKeyApproval');

const REQUIRES: readonly Requirement[] = [
  {
    name: 'a gateway provider',
    anyOf: [
      ['wasmplugins.extensions.istio.io', 'envoyfilters.networking.istio.io', 'peerauthentications.security.istio.io'],
      ['envoyextensionpolicies.gateway.envoyproxy.io', 'envoypatchpolicies.gateway.envoyproxy.io'],
    ],
    remedy: `${addPreset('envoy-gateway', 'istio')} An Envoy Gateway from elsewhere needs extensionApis.enableEnvoyPatchPolicy: true.`,
  },
  {
    name: 'authorino-operator and limitador-operator',
    anyOf: [crdsOf('Authorino', 'AuthConfig', 'Limitador')],
    remedy: 'Add them to the stack with their CRDs, or install them first.',
  },
  {
    name: 'dns-operator',
    anyOf: [crdsOf('DNSRecord')],
    optionalFor: 'DNSPolicy',
    remedy: 'Set dnsOperator.enabled: true.',
  },
  {
    name: 'cert-manager',
    anyOf: [['certificates', 'issuers', 'clusterissuers'].map((name) => `${name}.cert-manager.io`)],
    optionalFor: 'TLSPolicy',
    remedy: addPreset('cert-manager'),
  },
];

const IN_EVERY_LINE = {
  health: [
    // The operator looks for its dependencies only when it starts, so waiting does not help.
    ...healthOf(['Kuadrant'], [{ type: 'Ready', failed: ['MissingDependency'] }]),
    ...healthOf(POLICIES, [
      { type: 'Accepted', failed: ['Invalid', 'InvalidCelExpression', 'Conflicted'] },
      // A gateway's default is rightly not enforced when every route has its own policy.
      { type: 'Enforced', tolerated: ['Overridden'] },
    ]),
  ],
  generatedLabel: 'kuadrant.io/managed',
  olmPackage: 'kuadrant-operator',
  conflicts: SELF_MANAGED_KUADRANT,
  safeguards: SAFEGUARDS,
  singleton: { group: 'kuadrant.io', kind: 'Kuadrant', nameOption: 'kuadrantOperator.resource.name' },
  upgradeNotes: UPGRADE_NOTES,
} satisfies ComponentTraits;

/** What holds of kuadrant-operator in the stack's line, whatever its other options. */
export function traitsOf(
  stack: Settings<StackOptions>,
): ComponentTraits & Required<Pick<ComponentTraits, 'crds' | 'requires'>> {
  const { routes } = inLine(stack, OPERATOR_LINES);
  const requires = [gatewayApi(...routes.filter((route) => route !== 'httproutes')), ...REQUIRES];
  return {
    crds: crdsIn(releaseOf(stack), CRDS),
    requires,
    detectsAtStart: [
      ...requires.flatMap(({ anyOf }) => anyOf.flat()),
      'servicemonitors.monitoring.coreos.com',
      'podmonitors.monitoring.coreos.com',
    ],
    ...IN_EVERY_LINE,
  };
}
