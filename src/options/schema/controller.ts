import { resourceRequirements } from '../../apis/kubernetes';
import { boolean, describe, integer, list, object, string } from '../../apis/schema';
import { dnsLabel, image } from './names';

export const controllerSchema = object(
  'Settings of the controller. `image`, `replicas` and `resources` shape what `--format controller` writes, and have no effect in the resource.',
  {
    image: image('Where you push the image of the controller. `--format controller` needs it.', {
      'x-default': undefined,
    }),
    replicas: integer('How many pods run the controller. One leads, and the others stand by.', {
      minimum: 0,
      maximum: 10,
      'x-default': '1, or 2 with `highAvailability`',
    }),
    resources: describe("Requests and limits of the controller's pods.", resourceRequirements, {
      'x-default': 'requests of 50m and 256Mi, and no limits',
    }),
    stateNamespace: dnsLabel(
      "The `--state-namespace` of the controller's pods. It must be the one that `apply` is given. A controller refuses a resource that names another.",
      {
        default: 'default',
      },
    ),
    approve: list(
      'The ids of the changes that you agree to, from the status. Each id names one change.',
      string(undefined, { minLength: 1 }),
    ),
    takeOver: boolean("Take over an install made by OLM v0 or by upstream's Helm chart, as `umbrella migrate` does.", {
      default: false,
    }),
    paused: boolean('Leave the stack as it is, so that `umbrella apply` can manage it.', { default: false }),
  },
  { title: 'ControllerOptions', 'x-outside-charts': true },
);
