/** The KuadrantStack resource, and what the controller and the manifests that install it must agree on. */
import { ageColumn, type Column, conditionColumn } from './api';
import { boolean, int64, list, object, string } from './schema';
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
  namespace: string('Where it runs. For a tenant, that is its name.'),
  version: string('The version that it runs.'),
  wantedVersion: string('The version that the spec asks for, when that is another.'),
  phase: string('Missing, Progressing, Healthy, Failing, Drifted or Stale.'),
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
  readyComponents: string('How many components serve, out of all.'),
  components: list("The stack's components. Of more than 100, those that are not healthy are listed first.", component),
  pending: list('Changes that wait for an approval.', change),
  warnings: list('What the checks and preflight warned of at the last change.', string()),
  inventory: string('The inventory that this resource holds. While it does, the commands leave that stack alone.'),
  approved: object('The approved change that is under way.', {
    id: string('Its id.'),
    generation: int64('The generation of the spec that approved it.'),
    version: string('The Kuadrant release that it rolls out.'),
    covers: string(
      'A digest of each deletion, risky upgrade and stop of a server in it. Any other needs an approval of its own.',
    ),
  }),
  takeOver: object('The takeover of another install.', {
    backup: string('The value of the label `cdk8s-umbrella/backup` on the Secrets that hold its backup.'),
    completed: boolean('Whether it has ended.'),
  }),
});

/** The columns of `kubectl get kuadrantstacks`. */
export const stackColumns: readonly Column[] = [
  { name: 'Version', type: 'string', jsonPath: '.status.version' },
  conditionColumn('Ready'),
  conditionColumn('Progressing'),
  conditionColumn('Degraded'),
  { name: 'Components', type: 'string', jsonPath: '.status.readyComponents' },
  { name: 'Reason', type: 'string', jsonPath: '.status.conditions[?(@.type=="Ready")].reason' },
  ageColumn,
];
