import { type ApiObjectMetadata, Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import { dig, groupOf } from '../core/manifest';
import { declareExternal } from '../tree/marks';
import { overridableAttributes } from '../tree/overridable';
import { Resource } from '../tree/resource';
import { isToken } from '../values/token';
import { isLinkable, Linker, type Linking, toReference } from './link';
import type { Linked } from './linked';
import { type Grantable, pluralOf, type Reference, referenceTo } from './reference';
import { PendingConstruct } from './pending-construct';

/** What every typed construct takes. */
export interface TypedResourceProps<Spec, Target extends string = never> {
  /** @default a name made from the construct's path, in the chart's namespace or else in the target's */
  readonly metadata?: ApiObjectMetadata;
  /** The whole spec, in upstream's spelling. A reference may be given as the object that it refers to. */
  readonly spec: Linked<Spec, Target>;
}

interface Definition<Kind extends string> extends Linking {
  readonly apiVersion: string;
  readonly kind: Kind;
  /** Other served versions, which the prop `apiVersion` may choose. */
  readonly alsoServed?: readonly string[];
}

interface Props {
  readonly apiVersion?: string;
  readonly metadata?: ApiObjectMetadata;
  readonly spec: unknown;
}

/** Each subclass states its own, as the classes of `cdk8s import` do. */
const gvkOf = (type: object): Definition<string> => (type as { GVK: Definition<string> }).GVK;

/**
 * A custom resource whose spec is typed. A cdk8s-plus role can be granted one object, as in `role.allowRead(policy)`,
 * or its whole kind, as in `role.allowRead(AuthPolicy)`.
 */
export abstract class TypedResource<Kind extends string> extends Resource {
  static {
    overridableAttributes(this);
  }

  /** The kind's API group, such as `kuadrant.io`. */
  static get apiGroup(): string {
    return groupOf(gvkOf(this).apiVersion);
  }

  /** The kind's name in RBAC rules, such as `authpolicies`. */
  static get resourceType(): string {
    return pluralOf(gvkOf(this).kind);
  }

  /** For cdk8s-plus's `ClusterRole`. */
  static asApiResource(): Grantable {
    return this;
  }

  /** For cdk8s-plus's `ClusterRole`. */
  static asNonApiResource(): undefined {
    return undefined;
  }

  /** The names of the listeners or rules. */
  readonly #sections: readonly unknown[] | undefined;

  /** @internal */
  protected constructor(scope: Construct, id: string, props: Props, definition: Definition<Kind>) {
    const { kind, alsoServed } = definition;
    const pending = new PendingConstruct(scope, id);
    pending.checkProps(props, ['spec'], alsoServed ? ['metadata', 'apiVersion'] : ['metadata']);
    const { apiVersion = definition.apiVersion } = props;
    if (apiVersion !== definition.apiVersion && !alsoServed?.includes(apiVersion)) {
      throw pending.error('apiVersion', `${kind} is not served as ${apiVersion}.`, `Use ${definition.apiVersion}.`);
    }

    // cdk8s copies these key by key when the object is made.
    const metadata = props.metadata ?? {};
    const maps = { metadata, 'metadata.labels': metadata.labels, 'metadata.annotations': metadata.annotations };
    for (const [field, value] of Object.entries(maps)) {
      if (isToken(value)) throw pending.error(field, 'this cannot be exposed as a whole.', 'Expose its single values.');
    }

    const target = dig(props.spec, 'targetRef');
    const namespace =
      props.metadata?.namespace ??
      Chart.of(scope).namespace ??
      (isLinkable(target) ? toReference(target).namespace : undefined);
    const linker = new Linker(pending, kind, namespace, definition);
    const spec = linker.link(props.spec, ['spec']);

    super(scope, id, { apiVersion, kind, metadata: { ...props.metadata, namespace }, spec });
    for (const reference of linker.external) declareExternal(this, reference);
    const sections = dig(spec, kind === 'Gateway' ? 'listeners' : 'rules') ?? [];
    this.#sections = Array.isArray(sections) ? sections.map((section) => dig(section, 'name')) : undefined;
  }

  /** This object, as others refer to it. */
  get reference(): Reference<Kind> {
    return referenceTo(this) as Reference<Kind>;
  }

  /** Its kind's name in RBAC rules, such as `authpolicies`. */
  get resourceType(): string {
    return pluralOf(this.kind);
  }

  /** Its name, which limits an RBAC rule to this object. */
  get resourceName(): string {
    return this.name;
  }

  /** For cdk8s-plus's `ClusterRole`. */
  asApiResource(): Grantable {
    return this;
  }

  /** For cdk8s-plus's `ClusterRole`. */
  asNonApiResource(): undefined {
    return undefined;
  }

  /** @internal */
  protected section(what: 'listener' | 'rule', name: string): Reference<Kind> {
    if (this.#sections && !(name && this.#sections.includes(name))) {
      const names = this.#sections.filter(Boolean).join(', ');
      const remedy = names ? `Use one of ${names}.` : `Give the ${what} a name.`;
      const pending = new PendingConstruct(this.node.scope!, this.node.id);
      throw pending.error(`spec.${what}s`, `this ${this.kind} has no ${what} named ${name}.`, remedy);
    }
    return this.reference.section(name);
  }
}
