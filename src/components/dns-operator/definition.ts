import type { DnsOperatorOptions } from '../../../imports/options';
import { Phase } from '../../core/phase';
import { isSet, join, not, when } from '../../values';
import { dnsOperatorSchema } from './options';
import { enabledWithKuadrant, imageOf, namespaceOf, type SectionDefinition, tagOf } from '../base/context';
import { crdParts } from '../base/crds';
import { Objects } from '../base/objects';
import { MANAGER, operatorIdentity, operatorParts } from '../base/operator';
import { account, allow, MANAGE, managerGrants, READ, reconcile, STATUS } from '../base/rbac';
import { crdsOf, healthOf, SELF_MANAGED_KUADRANT } from '../base/traits';
import { OWN_NAMESPACE, requirementsOf } from '../base/workload';
import { argsOf, operatorSettings } from './settings';
import { TAGS } from './versions';

const NAME = 'dns-operator';
const DEPLOYMENT = 'dns-operator-controller-manager';
const ENV_CONFIG = 'dns-operator-controller-env';
const CRDS = crdsOf('DNSRecord', 'DNSHealthCheckProbe');
const SELECTOR = { 'control-plane': DEPLOYMENT };

const RULES = [
  allow('', 'namespaces secrets', READ),
  allow('kuadrant.io', 'dnshealthcheckprobes dnsrecords', MANAGE),
  ...reconcile('kuadrant.io', 'dnshealthcheckprobes dnsrecords'),
];

/** The identity that a primary cluster uses on this one. */
const REMOTE_GRANT = {
  id: 'reader',
  kind: 'ClusterRole',
  role: 'dns-operator-remote-cluster-role',
  binding: 'dns-operator-remote-cluster-rolebinding',
  rules: [allow('kuadrant.io', 'dnsrecords', READ), allow('kuadrant.io', 'dnsrecords/status', STATUS)],
} as const;

export const dnsOperator: SectionDefinition<DnsOperatorOptions> = {
  name: NAME,
  path: ['dnsOperator'],
  schema: dnsOperatorSchema,
  enabled: (stack) => enabledWithKuadrant(stack, 'dnsOperator'),
  operatorSettings,
  render(context) {
    const { options, stack } = context;
    const tag = tagOf(stack, TAGS, 'dnsOperator');
    const objects = new Objects(operatorIdentity(NAME, tag), namespaceOf(stack), options, stack);
    const secretNamespace = options.value('clusterSecretNamespace');

    const operator = operatorParts(objects, options, stack, {
      name: DEPLOYMENT,
      phase: Phase.OPERATORS,
      selector: SELECTOR,
      labels: SELECTOR,
      image: imageOf(stack, NAME, tag),
      resources: { requests: { cpu: '10m', memory: '64Mi' }, limits: { cpu: '200m', memory: '128Mi' } },
      ports: { metrics: 8080, pprof: 8082 },
      grants: managerGrants(NAME, RULES),
      services: [{ id: 'metrics', name: `${DEPLOYMENT}-metrics-service`, ports: ['metrics', 'pprof'] }],
      container: {
        ...MANAGER,
        // Flags and not the ConfigMap: a change then rolls the pod, and a wrong value stops it instead of being ignored.
        args: ['--metrics-bind-address=:8080', ...MANAGER.args, ...argsOf(options)],
        envFrom: [{ configMapRef: { name: ENV_CONFIG } }],
      },
      // Upstream sets these two variables, and a variable beats its flag.
      env: [
        { name: 'WATCH_NAMESPACES', value: join(options.value('watchNamespaces'), ',') },
        {
          name: 'CLUSTER_SECRET_NAMESPACE',
          value: secretNamespace,
          valueFrom: when(not(isSet(secretNamespace)), OWN_NAMESPACE),
        },
      ],
    });

    const parts = [
      ...crdParts(context, objects.identity, CRDS),
      ...operator.parts,
      ...account(objects, 'remote', 'dns-operator-remote-cluster', [REMOTE_GRANT]),
      // Empty, so that what a user has put in it stays theirs.
      objects.part('operator-env', Phase.CONFIG, { apiVersion: 'v1', kind: 'ConfigMap', name: ENV_CONFIG }),
    ];
    return {
      parts,
      describe: () => ({
        version: tag as string,
        namespace: objects.namespace as string,
        images: [operator.image as string],
        crds: CRDS,
        health: healthOf(['DNSRecord']),
        requires: requirementsOf(parts),
        olmPackage: NAME,
        conflicts: SELF_MANAGED_KUADRANT,
      }),
    };
  },
};
