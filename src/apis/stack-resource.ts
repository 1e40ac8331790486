/** The KuadrantStack resource, and what the controller and the manifests that install it must agree on. */
import { ageColumn, type Column, conditionColumn } from './api';
import { list, object, string } from './schema';
import { conditions, observedGeneration, status } from './status';

const GROUP = 'cdk8s-umbrella.io';
const VERSION = 'v1alpha1';

export const STACK_RESOURCE = {
  group: GROUP,
  version: VERSION,
  apiVersion: `${GROUP}/${VERSION}`,
  kind: 'KuadrantStack',
  plural: 'kuadrantstacks',
} as const;

/** The controller's Deployment, and the ports that it is told to listen on. */
export const CONTROLLER = {
  name: 'umbrella-controller',
  namespace: 'umbrella-system',
  probePort: 8081,
  metricsPort: 8080,
} as const;

const component = object('One component.', {
  name: string('What it is.'),
  version: string('The version that it runs.'),
  phase: string('How far its rollout has come.'),
  message: string('The cause of its failure.'),
});

const change = object('One change.', {
  id: string('What to add to `spec.controller.approve`.'),
  message: string('What would happen.'),
});

export const stackStatus = status('KuadrantStackStatus', {
  observedGeneration,
  conditions,
  version: string('The Kuadrant release that was last rolled out.'),
  components: list("The stack's components.", component),
  pending: list('Changes that wait for an approval.', change),
});

/** The columns of `kubectl get kuadrantstacks`. */
export const stackColumns: readonly Column[] = [
  { name: 'Version', type: 'string', jsonPath: '.status.version' },
  conditionColumn('Ready'),
  conditionColumn('Progressing'),
  conditionColumn('Degraded'),
  { name: 'Reason', type: 'string', jsonPath: '.status.conditions[?(@.type=="Ready")].reason' },
  ageColumn,
];
