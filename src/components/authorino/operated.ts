import type { AuthorinoOptions, OperatorOptions } from '../../../imports/options';
import type { Part, Rendering } from '../../tree/definition';
import { KEEP_ANNOTATIONS } from '../../core/keep';
import type { StringMap } from '../../core/manifest';
import { Phase } from '../../core/phase';
import * as v from '../../values';
import type { Settings } from '../../values/settings';
import {
  accountPullSecretsOf,
  type Context,
  imageOf,
  namespaceOf,
  type OperatorSettings,
  tagOf,
} from '../base/context';
import { pinned } from '../base/images';
import { crdParts } from '../base/crds';
import { Objects } from '../base/objects';
import { MANAGER, MANAGER_RESOURCES, operatorIdentity, operatorParts, relatedImage } from '../base/operator';
import { ownOperator, warnUnscheduled } from '../base/server';
import { healthOf, SELF_MANAGED_KUADRANT } from '../base/traits';
import { budgetOf, budgetPart, flag, requirementsOf, variable } from '../base/workload';
import { commonParts, type Instance, METRICS, type Tls } from './instance';
import { OPERATOR_GRANTS } from './rbac';
import { CRDS, KIND, kuadrantFields, OPERATOR, specOf, TYPE } from './resource';
import { servicePart } from './service';
import { TAGS } from './versions';

const NAME = OPERATOR.name;
const SELECTOR = { 'control-plane': NAME };

function logFlags(own: Settings<OperatorOptions>): v.Opt<string>[] {
  return [flag('log-level', own.value('logLevel')), flag('log-mode', own.value('logMode'))];
}

export function operatorSettings({ options, stack }: Context<AuthorinoOptions>): OperatorSettings {
  return {
    args: logFlags(options.section('operator')),
    env: [variable('RELATED_IMAGE_AUTHORINO', pinned(stack, options.value('image')))],
  };
}

/**
 * The operator makes its Services only once their certificates exist, and service-ca issues one only for a Service. So
 * we make it, and the operator adopts it. It is kept, since the operator would not notice that it had been pruned.
 */
function servingService(instance: Instance, id: 'authorization' | 'oidc', { serviceAnnotations }: Tls): Part {
  const annotations = v.merge(KEEP_ANNOTATIONS, serviceAnnotations);
  return servicePart(instance, id, { selector: instance.selector, annotations, when: v.isSet(serviceAnnotations) });
}

/** authorino-operator and the Authorino resource. */
export function operated(context: Context<AuthorinoOptions>, instance: Instance): Rendering {
  const { options, stack, kuadrant } = context;
  const { name, objects, ports, selector, services } = instance;
  const tag = tagOf(stack, TAGS, 'authorinoOperator');
  const identity = operatorIdentity(NAME, tag);
  const operator = ownOperator(context, NAME, (own) =>
    operatorParts(new Objects(identity, namespaceOf(stack), own, stack), own, stack, {
      name: NAME,
      phase: Phase.OPERATORS,
      selector: SELECTOR,
      labels: SELECTOR,
      image: imageOf(stack, NAME, tag),
      resources: MANAGER_RESOURCES,
      ports: { metrics: 8080 },
      grants: OPERATOR_GRANTS,
      services: [{ id: 'metrics', name: `${NAME}-metrics`, ports: ['metrics'] }],
      container: {
        ...MANAGER,
        args: [...MANAGER.args, ...logFlags(own)],
      },
      env: [relatedImage('AUTHORINO', instance.image)],
      securityContext: { readOnlyRootFilesystem: true },
    }),
  );

  warnUnscheduled(stack, 'authorino');
  const spec = specOf(context, instance, operator.namesImage);
  const imagePullSecrets = accountPullSecretsOf(stack);
  const budget = budgetOf(options, stack, v.orElse(spec.replicas, 1), options.value('podDisruptionBudget'));
  const parts = [
    ...crdParts(context, identity, CRDS),
    ...operator.parts,
    // The resource has no field for pull secrets. The operator adopts this account, and leaves them on it.
    objects.part('server-account', Phase.CONFIG, {
      apiVersion: 'v1',
      kind: 'ServiceAccount',
      name: `${name}-authorino`,
      imagePullSecrets,
      when: v.isSet(imagePullSecrets),
    }),
    ...commonParts(context, instance, selector),
    servingService(instance, 'authorization', instance.listenerTls),
    servingService(instance, 'oidc', instance.oidcTls),
    objects.part('resource', Phase.WORKLOADS, { ...TYPE, name, spec }),
    budgetPart('budget', objects, { name, phase: Phase.WORKLOADS }, budget, selector),
  ];

  return {
    parts,
    describe: () => {
      const namespace = objects.namespace as string;
      const service = (name: string, ...all: v.Val<number>[]) => ({ name, ports: all.filter(Boolean) as number[] });
      return {
        version: tag as string,
        namespace: namespaceOf(stack) as string,
        images: [...operator.images, instance.image as string],
        crds: CRDS,
        health: [
          ...healthOf(['AuthConfig']),
          // Not TlsSecretNotProvided, which a first install shows for as long as cert-manager takes to issue.
          ...healthOf(['Authorino'], [{ type: 'Ready', failed: ['UnableToBuildDeploymentObject'] }]),
        ],
        operands: [
          {
            name,
            namespace,
            podLabels: selector as StringMap,
            owner: { ...KIND, name },
            restricted: false,
            services: [
              service(services.authorization, ports.grpc, ports.http),
              service(services.oidc, ports.oidc),
              { ...service(services.metrics, ports.metrics), labels: { ...(selector as StringMap), ...METRICS } },
            ],
          },
        ],
        foreignFields: kuadrant === true ? [kuadrantFields(spec, instance)] : [],
        requires: requirementsOf(parts),
        olmPackage: NAME,
        conflicts: SELF_MANAGED_KUADRANT,
      };
    },
  };
}
