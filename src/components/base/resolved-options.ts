import { Chart } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { StackOptions } from '../../../imports/options';
import type { Schema } from '../../apis/schema';
import { type Finding, OptionsError } from '../../core/finding';
import { DEFAULT_VERSION, VERSIONS } from '../../core/releases';
import { normalize } from '../../options/normalize';
import { DEFAULT_NAMESPACE, sharedSchema } from '../../options/schema/shared';
import { type Cluster, stackOptionsIn } from './cluster';

type Options = Readonly<Record<string, unknown>>;

/** A component's options once they are valid. A stack passes one in place of props. */
export class ResolvedOptions {
  constructor(
    readonly stack: StackOptions,
    /** Where the options are in the stack's. Empty for a component that was given its own. */
    readonly path: readonly (string | number)[],
    readonly options: Options,
    readonly warnings: readonly Finding[] = [],
    /** Where the option at a path below its own was set, if that was somewhere else. */
    readonly originOf?: (path: readonly (string | number)[]) => string | undefined,
    /** On a component that the user constructs: whether it takes the shared option at a path from its stack. */
    readonly inherits?: (path: readonly (string | number)[]) => boolean,
  ) {}

  /** Reads the options again, where they depend on constructs that may come later. */
  reread?: () => ResolvedOptions;
  /** A field whose error a later construct may lift. That error waits until the app is synthesized. */
  provisional?: string;

  get resourceNamespace(): string {
    return this.stack.resourceNamespace ?? this.stack.namespace ?? DEFAULT_NAMESPACE;
  }

  underKuadrant(cluster: Cluster, defaultName: string): boolean {
    if (this.path.length > 0 && this.stack.kuadrantOperator?.enabled !== false) return true;
    // Kuadrant finds its servers by namespace and default name, so a named instance is the user's own.
    const named = (this.options.name ?? defaultName) !== defaultName;
    return !named && cluster.kuadrantNamespace === this.resourceNamespace;
  }
}

/** Valid options and the warnings about them, or an `OptionsError` with every problem. */
export function validated<T>(scope: IConstruct, id: string, schema: Schema, props: unknown): [T, readonly Finding[]] {
  const [own, inherited] = [(props ?? {}) as StackOptions, stackOptionsIn(scope)];
  const wanted = String(own.version).replace(/^v/i, '');
  const release = VERSIONS.includes(wanted) ? wanted : (inherited?.version ?? DEFAULT_VERSION);
  const isFromFiles = Boolean(own.release ?? (own.version ? undefined : inherited?.release));
  const path = scope.node.path ? `${scope.node.path}/${id}` : id;
  const { value, findings } = normalize(schema, props, { release, isFromFiles, locate: () => ({ path }) });
  const errors = findings.filter(({ severity }) => severity === 'error');
  if (errors.length > 0) throw new OptionsError(errors);
  return [(value ?? {}) as T, findings];
}

const SHARED = sharedSchema.properties ?? {};
const propsSchemas = new WeakMap<Schema, Schema>();

/** A component's own options and the shared ones side by side. Only a stack can switch a component off. */
function propsSchema(schema: Schema): Schema {
  const { enabled: _, ...own } = schema.properties ?? {};
  const merged = propsSchemas.get(schema) ?? { ...schema, properties: { ...own, ...SHARED } };
  propsSchemas.set(schema, merged);
  return merged;
}

/** The options of a component that the user constructs. Shared settings that it lacks come from its stack or chart. */
export function standalone(
  component: IConstruct,
  definition: { readonly schema: Schema },
  props: object,
): ResolvedOptions {
  const scope = component.node.scope as IConstruct;
  const [all, warnings] = validated<Options>(scope, component.node.id, propsSchema(definition.schema), props);
  const inherited = stackOptionsIn(scope) ?? {};
  const pick = (from: object, shared: boolean): Options =>
    Object.fromEntries(Object.entries(from).filter(([key]) => Object.hasOwn(SHARED, key) === shared));
  const given: StackOptions = pick(all, true);
  const namespace = given.namespace ?? component.node.scopes.findLast(Chart.isChart)?.namespace ?? inherited.namespace;
  // Kuadrant's own monitors reach whatever is in its namespace.
  const besideKuadrant =
    inherited.kuadrantOperator?.enabled !== false &&
    (namespace ?? DEFAULT_NAMESPACE) === (inherited.namespace ?? DEFAULT_NAMESPACE);
  const stack: StackOptions = {
    ...pick(inherited, true),
    ...(namespace !== (inherited.namespace ?? DEFAULT_NAMESPACE) && { resourceNamespace: undefined }),
    ...given,
    namespace,
    installCRDs: inherited.installCRDs,
    imageDigests: inherited.imageDigests,
    kuadrantOperator: besideKuadrant ? { observability: inherited.kuadrantOperator?.observability } : undefined,
    ...(given.version === undefined && { release: inherited.release, vendorDir: inherited.vendorDir }),
    crds: { ...inherited.crds, ...given.crds },
  };
  const inherits = ([key = '', field = '']: readonly (string | number)[]): boolean => {
    if (key === 'namespace') return (namespace ?? DEFAULT_NAMESPACE) === (inherited.namespace ?? DEFAULT_NAMESPACE);
    if (key === 'kuadrantOperator') return besideKuadrant && field === 'observability';
    if (key === 'crds') return !Object.hasOwn(given.crds ?? {}, field);
    return key === 'installCRDs' || (Object.hasOwn(SHARED, key) && !Object.hasOwn(given, key));
  };
  return new ResolvedOptions(stack, [], pick(all, false), warnings, undefined, inherits);
}
