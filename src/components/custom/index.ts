import { ApiObject, Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import { OptionsError } from '../../core/finding';
import { phaseOfKind } from '../../core/kinds';
import type { Manifest } from '../../core/manifest';
import { isOperatorPhase, Phase } from '../../core/phase';
import { annotatedPhase } from '../../core/phase-annotation';
import type { PlanComponent } from '../../core/plan';
import { DEFAULT_NAMESPACE } from '../../options/schema/shared';
import { keepByDefault } from '../../tree/keep';
import { mark, markLazily, marksOf } from '../../tree/marks';
import { StableChart } from '../../tree/stable-chart';
import { standardLabels } from '../../values/labels';
import { stackOptionsIn } from '../base/cluster';
import { validated } from '../base/resolved-options';
import { type Additions, withAdditions } from './manifests';
import { isBuiltInName } from './names';
import { type CustomComponentProps, customSchema } from './options';
import { applyOnSerializing, imageTraits, inheritedSettings, type InheritedSettings } from './serializing';

export type { CustomComponentProps, CustomComponentSettings } from './options';

/**
 * A component of your own. Extend it or construct it, and put any cdk8s objects below it. They get the standard labels,
 * the stack's image settings and a phase, and the commands and output formats treat them as one component.
 */
export class CustomComponent extends StableChart {
  /** Where its objects go, unless they name another namespace. */
  declare readonly namespace: string;
  readonly #props: CustomComponentProps;
  readonly #additions: Additions;
  readonly #settings: InheritedSettings;
  #description?: PlanComponent;

  constructor(scope: Construct, id: string, props: CustomComponentProps) {
    const given = validProps(scope, id, props);
    const inherited = stackOptionsIn(scope);
    const namespace = given.namespace ?? scope.node.scopes.findLast(Chart.isChart)?.namespace ?? inherited?.namespace;
    super(scope, id, { namespace: namespace ?? DEFAULT_NAMESPACE });

    const { name, version, phase = Phase.WORKLOADS, labels, images = [] } = (this.#props = given);
    const component = isOperatorPhase(phase) ? 'controller' : 'server';
    const standard = standardLabels({ name, instance: name, component, partOf: 'kuadrant', version });
    this.#additions = { labels: { ...standard, ...labels }, images };
    this.#settings = inheritedSettings(scope, given);

    // Its objects come after this constructor, so they are taken in when the tree walk or a stock App first asks.
    markLazily(this, 'component', () => this.#describe());
    this.node.addValidation({ validate: () => (this.#describe(), []) });
  }

  #describe(): PlanComponent {
    const objects = this.node
      .findAll()
      .filter((each): each is ApiObject => ApiObject.isApiObject(each))
      .filter(({ node }) => node.scopes.findLast((scope) => scope instanceof CustomComponent) === this);
    const added = objects.filter((object) => !marksOf(object)?.owner);
    if (this.#description && added.length === 0) return this.#description;
    for (const object of added) this.#adopt(object);

    const own = objects.filter((object) => marksOf(object)?.owner?.construct === this);
    const manifests = own.map((object) => object.toJson() as Manifest);
    const { name, version, health, requires } = this.#props;
    return (this.#description = {
      id: this.node.path,
      name,
      version,
      namespace: this.namespace,
      options: {},
      ...imageTraits(own, this.#settings, this.#additions.images),
      crds: manifests.filter(({ kind }) => kind === 'CustomResourceDefinition').map(({ metadata }) => metadata.name),
      health,
      requires,
    });
  }

  #adopt(object: ApiObject): void {
    keepByDefault(object);
    mark(object, {
      phase: this.#phaseOf(object, object.toJson() as Manifest),
      owner: { construct: this, part: object.node.path.slice(this.node.path.length + 1) },
    });
    applyOnSerializing(object, this.#settings, (manifest, stack) => withAdditions(manifest, this.#additions, stack));
  }

  /** The one that the user names for it, or else the component's for a workload, or else that of its kind. */
  #phaseOf(object: ApiObject, manifest: Manifest): Phase {
    const between = object.node.scopes.slice(this.node.scopes.length);
    const named =
      annotatedPhase(manifest, () => ({ path: object.node.path })) ??
      between.map((scope) => marksOf(scope)?.phase).findLast((phase) => phase !== undefined);
    const [byKind, own = Phase.WORKLOADS] = [phaseOfKind(manifest), this.#props.phase];
    if (named !== undefined || byKind > Phase.WORKLOADS) return named ?? byKind;
    return byKind === Phase.WORKLOADS ? own : Math.min(byKind, own);
  }
}

/** Keys that it does not know are left alone, so that a subclass can pass its own props on as a whole. */
function validProps(scope: Construct, id: string, props: CustomComponentProps | undefined): CustomComponentProps {
  const known = Object.entries(props ?? {}).filter(([key]) => Object.hasOwn(customSchema.properties ?? {}, key));
  const [given] = validated<CustomComponentProps>(scope, id, customSchema, Object.fromEntries(known));
  if (!isBuiltInName(given.name)) return given;
  throw new OptionsError([
    {
      check: 'options',
      severity: 'error',
      location: { path: scope.node.path ? `${scope.node.path}/${id}` : id },
      field: 'name',
      message: `${given.name} is the name of a built-in component, whose Services could select this one's pods`,
      remedy: 'Choose another name.',
    },
  ]);
}
