import { UmbrellaError } from '../core/finding';
import type { KubernetesObject } from '../options/constructs';
import { currentOf } from '../values/token';

export type { KubernetesObject };

/** What a cdk8s-plus role can be granted: a kind, or one object of it. */
export interface Grantable {
  readonly apiGroup: string;
  readonly resourceType: string;
  /** Absent for a whole kind. */
  readonly resourceName?: string;
}

/** Every kind that has a typed construct forms its plural this way. A test holds that against the CRDs. */
export const pluralOf = (kind: string): string => `${kind.toLowerCase().replace(/cy$/, 'cie')}s`;

/** Where an object that is made elsewhere lives. */
export interface ReferenceOptions {
  /** @default the namespace of the object that refers to it */
  readonly namespace?: string;
}

/** An object by name, or one section of it. Get one from a `fromName` factory, `listener` or `rule`. */
export class Reference<Kind extends string = string> {
  /** @internal */
  constructor(
    readonly apiGroup: string,
    readonly kind: Kind,
    readonly name: string,
    readonly namespace: string | undefined,
    /** Whether the object is made outside this app, so that checks do not look for it. */
    readonly external: boolean,
    readonly sectionName?: string,
  ) {}

  /** One listener of a Gateway, or one named rule of a route. */
  section(name: string): Reference<Kind> {
    if (!name) throw new UmbrellaError(`${this.kind} ${this.name}: give the name of a listener or rule.`);
    return new Reference(this.apiGroup, this.kind, this.name, this.namespace, this.external, name);
  }
}

/** An object of one of these kinds, or a reference to one. */
export type ObjectOrReference<Kind extends string> =
  | Reference<Kind>
  // Our constructs state their kind in the type of `reference`. The kind of any other is checked when it is used.
  | (KubernetesObject & { readonly reference?: Reference<Kind> });

/** The body of every `fromName` factory. */
export function madeElsewhere<Kind extends string>(
  group: string,
  kind: Kind,
  name: string,
  options: ReferenceOptions = {},
): Reference<Kind> {
  const current = currentOf(name);
  if (typeof current !== 'string' || current === '' || typeof options !== 'object') {
    throw new UmbrellaError(`${kind}.fromName takes a name and, optionally, { namespace }. It takes no scope or id.`);
  }
  const { namespace, ...rest } = options;
  const [unknown] = Object.keys(rest);
  if (unknown) throw new UmbrellaError(`${kind} ${current}: fromName has no option ${unknown}, only namespace.`);
  return new Reference(group, kind, name, namespace, true);
}

export function referenceTo({ apiGroup, kind, name, metadata }: KubernetesObject): Reference {
  return new Reference(apiGroup === 'core' ? '' : apiGroup, kind, name, metadata?.namespace, metadata === undefined);
}
