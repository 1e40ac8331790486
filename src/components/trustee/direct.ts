/** The instance itself, where no operator makes it. */
import type { Part } from '../../tree/definition';
import { KEEP_ANNOTATIONS } from '../../core/keep';
import { selectorLabels } from '../../values/labels';
import { Phase } from '../../core/phase';
import * as v from '../../values';
import { pullSecretsOf } from '../base/context';
import { budgetOf, budgetPart, fixedId, placementOf, RESTRICTED_POD } from '../base/workload';
import { configFiles, referenceFiles } from './config';
import { containersOf } from './containers';
import { CONFIG_MAP, DEPLOYMENT, INSTANCE, KBS_PORT, POD_LABELS, REFERENCE_VALUES, SE_CLAIM, SERVICE } from './names';
import { onSupportedNodes } from './nodes';
import type { Sizes } from './resources';
import { given, type Tenant } from './tenant';
import { podVolumes, volumesOf } from './volumes';

/** The images name no user, and need none in particular. */
const USER = 65532;
/** One pod more and none fewer, so that a broken configuration never takes a working pod down. */
const STRATEGY = { type: 'RollingUpdate', rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } };

function deploymentSpec(tenant: Tenant, sizes: Sizes, checksum: v.Val<string>): object {
  const { options, stack, objects } = tenant;
  const volumes = volumesOf(tenant);
  const user = fixedId(stack, USER);
  const metadata = {
    labels: objects.labels(POD_LABELS, options.value('podLabels')),
    annotations: v.merge(options.value('podAnnotations'), { 'checksum/config': checksum }),
  };
  const spec = {
    serviceAccountName: INSTANCE,
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    securityContext: { ...RESTRICTED_POD, runAsUser: user, runAsGroup: user, fsGroup: user },
    imagePullSecrets: pullSecretsOf(stack),
    containers: containersOf(tenant, volumes, sizes),
    volumes: podVolumes(tenant, volumes),
    ...onSupportedNodes(tenant, placementOf(objects, options, stack)),
  };
  const selector = { matchLabels: POD_LABELS };
  return { replicas: tenant.replicas, strategy: STRATEGY, selector, template: { metadata, spec } };
}

function serviceSpec({ options, objects, replicas, redis, postgres }: Tenant): object {
  const service = options.section('service');
  // A handshake takes several requests, and its session is in one pod's memory.
  const sticky = v.and(v.gt(replicas, 1), v.not(v.or(redis, postgres)));
  service.warn(
    v.and(sticky, v.eq(service.value('sessionAffinity'), 'None')),
    'sessionAffinity',
    'is None with several replicas and no sessionStore, so a handshake fails when it changes pods',
    'Remove it, set sessionStore, or have your ingress keep each client with one pod.',
  );
  return {
    type: service.value('type'),
    sessionAffinity: v.orElse(service.value('sessionAffinity'), v.when(sticky, 'ClientIP')),
    selector: selectorLabels(objects.identity),
    ports: [{ name: 'kbs-port', port: KBS_PORT, targetPort: KBS_PORT }],
  };
}

export function directParts(tenant: Tenant, sizes: Sizes): Part[] {
  const { options, stack, objects, direct } = tenant;
  if (direct === false) return [];
  const files = v.named<object>('trustee.files', configFiles(tenant));
  const references = v.named('trustee.referenceValues', referenceFiles(tenant));
  const volumeName = options.section('ibmSE').value('pvName');
  const budget = budgetOf(options, stack, tenant.replicas, options.value('podDisruptionBudget'));
  const budgeted = { ...budget, enabled: v.and(direct, budget.enabled) };
  const [phase, apiVersion] = [Phase.POLICIES, 'v1'];
  return [
    objects.part('account', phase, {
      apiVersion,
      kind: 'ServiceAccount',
      name: INSTANCE,
      automountServiceAccountToken: false,
      when: direct,
    }),
    objects.part('config', phase, { apiVersion, kind: 'ConfigMap', name: CONFIG_MAP, data: files, when: direct }),
    objects.part('reference-values', phase, {
      apiVersion,
      kind: 'ConfigMap',
      name: REFERENCE_VALUES,
      data: references,
      when: v.and(direct, given(references)),
    }),
    objects.part('ibmse-claim', phase, {
      apiVersion,
      kind: 'PersistentVolumeClaim',
      name: SE_CLAIM,
      annotations: KEEP_ANNOTATIONS,
      spec: {
        accessModes: ['ReadOnlyMany'],
        storageClassName: '',
        volumeName,
        resources: { requests: { storage: '100Mi' } },
      },
      when: v.and(direct, v.isSet(volumeName)),
    }),
    objects.part('service', phase, {
      apiVersion,
      kind: 'Service',
      name: SERVICE,
      annotations: options.section('service').value('annotations'),
      spec: serviceSpec(tenant),
      when: direct,
    }),
    objects.part('deployment', phase, {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      name: DEPLOYMENT,
      spec: deploymentSpec(tenant, sizes, v.checksum([files, references])),
      when: direct,
    }),
    budgetPart('budget', objects, { name: INSTANCE, phase }, budgeted),
  ];
}
