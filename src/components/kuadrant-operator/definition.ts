import type { KuadrantOperatorOptions } from '../../../imports/options';
import { Phase } from '../../core/phase';
import { and, get, not, orElse, unlessEmpty } from '../../values';
import { kuadrantOperatorSchema } from './options';
import {
  accountPullSecretsOf,
  type SectionDefinition,
  enabledWithKuadrant,
  imageOf,
  inLine,
  namespaceOf,
  resourceNamespaceOf,
  tagOf,
} from '../base/context';
import { crdParts } from '../base/crds';
import { networkPolicy } from '../base/network';
import { Objects } from '../base/objects';
import { MANAGER, MANAGER_RESOURCES, operatorIdentity, operatorParts } from '../base/operator';
import { account, managerGrants } from '../base/rbac';
import { unlessControlPlane } from '../base/server';
import { requirementsOf } from '../base/workload';
import { environment, operatorSettings } from './env';
import { OPERATOR_LINES } from './lines';
import { operatorRules } from './rbac';
import { traitsOf } from './traits';
import { TAGS } from './versions';

const NAME = 'kuadrant-operator';
const SELECTOR = { app: 'kuadrant', 'control-plane': 'controller-manager' };
const PORTAL = 'developer-portal-controller';
const PORTAL_PODS = { app: PORTAL, 'control-plane': 'controller-manager' };
const SOCKETS = 'extensions-socket-volume';

export const kuadrantOperator: SectionDefinition<KuadrantOperatorOptions> = {
  name: NAME,
  path: ['kuadrantOperator'],
  schema: kuadrantOperatorSchema,
  helm: {
    resourceKind: 'Kuadrant',
    note: 'kuadrant-operator looks for CRDs only when it starts, and Helm does not wait for new ones to be served. If the Kuadrant resource or a policy reports MissingDependency, run `kubectl rollout restart deployment/kuadrant-operator-controller-manager` in the namespace of this release.',
  },
  operatorSettings,
  render(context) {
    const { options, stack } = context;
    for (const server of ['authorino', 'limitador'] as const) {
      stack.refuse(
        not(enabledWithKuadrant(stack, server)),
        `${server}.enabled`,
        `kuadrant-operator needs ${server} and its operator, and never turns Ready without them`,
        `Leave it on, or set kuadrantOperator.enabled: false. If ${server}-operator is installed some other way, set ${server}.operator.enabled and ${server}.crds.enabled to false.${unlessControlPlane(stack, server)}`,
      );
    }

    const tag = tagOf(stack, TAGS, 'kuadrantOperator');
    const objects = new Objects(operatorIdentity(NAME, tag), namespaceOf(stack), options, stack);
    const line = inLine(stack, OPERATOR_LINES);
    const traits = traitsOf(stack);
    const ports = { metrics: 8080, ...line.gatewayPorts };
    const gateways = Object.values(line.gatewayPorts).sort((a, b) => a - b);
    const { env, images } = environment(context);
    const operator = operatorParts(objects, options, stack, {
      name: `${NAME}-controller-manager`,
      phase: Phase.KUADRANT_OPERATOR,
      selector: SELECTOR,
      labels: SELECTOR,
      image: imageOf(stack, NAME, tag),
      resources: MANAGER_RESOURCES,
      ports,
      grants: managerGrants(NAME, operatorRules(line)),
      // The operator tells gateways these names.
      services: Object.keys(ports).map((port) => ({ id: port, name: `${NAME}-${port}`, ports: [port] })),
      flows: { ...(gateways.length > 0 && { gateways }), monitoring: [ports.metrics] },
      container: { ...MANAGER, volumeMounts: [{ name: SOCKETS, mountPath: '/tmp/kuadrant' }] },
      env,
      securityContext: { readOnlyRootFilesystem: true },
      pod: { volumes: [{ name: SOCKETS, emptyDir: {} }] },
    });

    const resource = options.section('resource');
    const identity = { name: 'kuadrant', instance: 'kuadrant', component: 'instance', partOf: 'kuadrant' };
    const kuadrant = new Objects(identity, resourceNamespaceOf(stack), options, stack).part(
      'resource',
      Phase.KUADRANT,
      {
        apiVersion: 'kuadrant.io/v1beta1',
        kind: 'Kuadrant',
        name: orElse(resource.value('name'), 'kuadrant'),
        spec: {
          observability: unlessEmpty(options.value('observability')),
          mtls: unlessEmpty(options.value('mtls')),
          components: unlessEmpty(options.value('components')),
        },
        when: orElse(resource.value('enabled'), true),
      },
    );

    const portalEnabled = get(get(options.value('components'), 'developerPortal'), 'enabled');
    const portalPolicy = networkPolicy('portal-network-policy', objects, stack, PORTAL, {}, PORTAL_PODS);
    const parts = [
      ...crdParts(context, objects.identity, traits.crds),
      ...operator.parts,
      // Also with the portal off, since the Kuadrant resource alone can turn it on.
      ...account(
        objects,
        'portal',
        'developer-portal-controller-manager',
        managerGrants('developer-portal', line.portalRules),
        undefined,
        accountPullSecretsOf(stack),
      ),
      // Nothing calls the portal's controller.
      { ...portalPolicy, when: and(portalPolicy.when, portalEnabled) },
      kuadrant,
    ];
    return {
      parts,
      describe: () => {
        const namespace = objects.namespace as string;
        const portal = {
          name: PORTAL,
          namespace,
          podLabels: PORTAL_PODS,
          owner: { group: 'kuadrant.io', kind: 'Kuadrant', name: kuadrant.manifest.metadata.name as string },
          restricted: true,
        };
        return {
          ...traits,
          version: tag as string,
          namespace,
          images: [operator.image, ...images] as string[],
          operands: portalEnabled === true ? [portal] : [],
          requires: [...traits.requires, ...requirementsOf(parts)],
        };
      },
    };
  },
};
