import type { SharedOptions } from '../../../imports/options';
import { integer, list, object, string } from '../../apis/schema';
import type { StringMap } from '../../core/manifest';
import { type Phase, PHASES } from '../../core/phase';
import type { HealthRule, Requirement } from '../../core/plan';
import { healthRulesSchema } from '../../options/schema/health';
import { dnsLabel, image, labels } from '../../options/schema/names';
import { shared } from '../../options/schema/shared';

/** The shared settings that reach a component of your own. Each defaults to that of the stack which it is below. */
export type CustomComponentSettings = Pick<
  SharedOptions,
  'namespace' | 'containerRegistry' | 'imagePullPolicy' | 'imagePullSecrets'
>;

/** Describes a component of your own. */
export interface CustomComponentProps extends CustomComponentSettings {
  /** What its labels, `umbrella status` and the graph call it, such as `quota-operator`. */
  readonly name: string;
  /** The version that it runs, such as `v1.2.0`. */
  readonly version: string;
  /**
   * The phase of its workloads and Services. Its other objects go by their kind. With `Phase.OPERATORS` or
   * `Phase.EXTENSIONS` it counts as an operator, and joins the OLM bundle.
   * @default Phase.WORKLOADS
   */
  readonly phase?: Phase;
  /** More labels for its objects and pods. These may replace the standard ones. @default none */
  readonly labels?: StringMap;
  /**
   * The images that it starts by itself, unless a `RELATED_IMAGE_*` variable names them. `containerRegistry` applies
   * wherever one of these is the whole value of a field.
   * @default none
   */
  readonly images?: readonly string[];
  /** How to tell that the custom resources which it serves are healthy. @default they are, once they exist */
  readonly health?: readonly HealthRule[];
  /** The APIs that must be in the cluster, which `umbrella preflight` looks for. @default none */
  readonly requires?: readonly Requirement[];
}

const text = string(undefined, { minLength: 1 });
const texts = list(undefined, text);

const requirement = object(
  undefined,
  { name: text, anyOf: list(undefined, texts, { minItems: 1 }), optionalFor: text, remedy: text },
  { required: ['name', 'anyOf', 'remedy'] },
);

const { namespace, containerRegistry, imagePullPolicy, imagePullSecrets } = shared;
const ownLabels = labels('More labels.');

export const customSchema = object(
  'A component of your own.',
  {
    name: dnsLabel(),
    version: { ...ownLabels.additionalProperties, minLength: 1 },
    phase: integer(undefined, { enum: [...PHASES] }),
    labels: ownLabels,
    images: list(undefined, image('An image.')),
    health: healthRulesSchema,
    requires: list(undefined, requirement),
    namespace,
    containerRegistry,
    imagePullPolicy,
    imagePullSecrets,
  },
  { required: ['name', 'version'] },
);
