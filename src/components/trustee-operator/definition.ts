import type { TrusteeOperatorOptions } from '../../../imports/options';
import { KEEP_ANNOTATIONS } from '../../core/keep';
import { selectorLabels } from '../../values/labels';
import { Phase } from '../../core/phase';
import type { Part } from '../../tree/definition';
import * as v from '../../values';
import { DEFAULT_NAMESPACE } from '../../options/schema/shared';
import { TRUSTEE_OPERATOR_NAMESPACE, trusteeOperatorSchema } from './options';
import { type SectionDefinition, imageOf } from '../base/context';
import { chosenImage, pinned } from '../base/images';
import { crdParts } from '../base/crds';
import { Objects } from '../base/objects';
import { MANAGER, operatorIdentity, operatorParts } from '../base/operator';
import { crdsOf } from '../base/traits';
import { OWN_NAMESPACE, requirementsOf } from '../base/workload';
import { trusteeImage } from '../trustee/images';
import { SYSTEM_NAMESPACE } from '../trustee/isolation';
import { podSecurityLabels } from '../trustee/space';
import { KINDS, trusteeHealth } from './kinds';
import { readerParts, SCRAPE } from './monitor';
import { GRANTS } from './rbac';
import { standaloneOperator } from './standalone';

const NAME = 'trustee-operator';
/** It is not released with every release of Trustee, so `trusteeVersion` selects only the servers that it runs. */
const TAG = 'v0.21.0';
const DEPLOYMENT = `${NAME}-controller-manager`;
const UPSTREAM_LABELS = { 'control-plane': 'controller-manager' };
const CRDS = crdsOf(...KINDS);

export const trusteeOperator: SectionDefinition<TrusteeOperatorOptions> = {
  name: NAME,
  path: ['trustee', 'operator'],
  schema: trusteeOperatorSchema,
  ownNamespace: true,
  standalone: standaloneOperator,
  render(context) {
    const { options, stack } = context;
    const namespace = v.orElse(options.value('namespace'), TRUSTEE_OPERATOR_NAMESPACE);
    const stacks = [stack.fixed('namespace') ?? DEFAULT_NAMESPACE, stack.fixed('resourceNamespace')];
    options.refuse(
      v.or(v.matches(namespace, SYSTEM_NAMESPACE), v.includes(stacks, namespace)),
      'namespace',
      "is a system namespace or the stack's own, and the operator would label it privileged",
      'Give the operator a namespace of its own.',
    );
    options.refuse(
      !context.claim(NAME),
      'namespace',
      `is that of a second ${NAME}, and a cluster has one`,
      'Remove one.',
    );

    const objects = new Objects(operatorIdentity(NAME, TAG, 'trustee'), namespace, options, stack);
    const ownImage = imageOf(stack, NAME, TAG, 'quay.io/confidential-containers');
    // Upstream's own defaults are a build from before the release, and two floating tags.
    const images = {
      OPERATOR_IMAGE_NAME: v.orElse(pinned(stack, options.value('image')), ownImage),
      KBS_IMAGE_NAME: chosenImage(stack, options, 'kbsImage', trusteeImage(stack, 'allInOne')),
      KBS_IMAGE_NAME_MICROSERVICES: chosenImage(stack, options, 'kbsMicroservicesImage', trusteeImage(stack, 'kbs')),
      AS_IMAGE_NAME: chosenImage(stack, options, 'asImage', trusteeImage(stack, 'as')),
      RVPS_IMAGE_NAME: chosenImage(stack, options, 'rvpsImage', trusteeImage(stack, 'rvps')),
    };
    const operator = operatorParts(objects, options, stack, {
      name: DEPLOYMENT,
      phase: Phase.EXTENSIONS,
      selector: selectorLabels(objects.identity),
      labels: UPSTREAM_LABELS,
      podLabels: UPSTREAM_LABELS,
      image: ownImage,
      resources: { requests: { cpu: '10m', memory: '256Mi' }, limits: { cpu: '500m', memory: '512Mi' } },
      ports: { metrics: 8443 },
      grants: GRANTS,
      services: [],
      monitor: { kind: 'PodMonitor', endpoints: [{ port: 'metrics', ...SCRAPE }], knownToKuadrant: false },
      container: {
        ...MANAGER,
        args: ['--metrics-bind-address=:8443', '--leader-elect', '--health-probe-bind-address=:8081'],
      },
      env: [
        { name: 'POD_NAMESPACE', valueFrom: OWN_NAMESPACE },
        ...Object.entries(images).map(([name, value]) => ({ name, value })),
      ],
    });

    const parts = [
      objects.part('namespace', Phase.CRDS, {
        apiVersion: 'v1',
        kind: 'Namespace',
        name: namespace,
        // What the operator sets at every start. Anything stricter would drift.
        labels: podSecurityLabels('privileged'),
        annotations: KEEP_ANNOTATIONS,
        when: v.orElse(options.value('createNamespace'), true),
      }),
      ...crdParts(context, objects.identity, CRDS),
      ...operator.parts,
      ...readerParts(objects, operator.parts.find(({ manifest }) => manifest.kind === 'PodMonitor') as Part),
    ];
    return {
      parts,
      describe: () => ({
        version: TAG,
        namespace: namespace as string,
        images: Object.values(images) as string[],
        crds: CRDS,
        health: trusteeHealth(),
        requires: requirementsOf(parts),
        olmPackage: NAME,
        reselected: [DEPLOYMENT],
      }),
    };
  },
};
