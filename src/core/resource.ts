import { ApiObject, type ApiObjectMetadata, type App, JsonPatch } from 'cdk8s';
import type { Construct } from 'constructs';
import { UmbrellaError } from './finding';
import { isClusterScoped } from './kinds';
import type { Manifest } from './manifest';
import { serialize } from './serialize';

/** Any Kubernetes object, in its own spelling. */
export interface ResourceProps {
  readonly apiVersion: string;
  readonly kind: string;
  /** @default a name made from the construct's path, and the chart's namespace and labels */
  readonly metadata?: ApiObjectMetadata;
  readonly [field: string]: unknown;
}

/** cdk8s appends its own three resolvers to the user's. `serialize` does their work. */
const BUILT_IN_RESOLVERS = 3;
const COLLECTIONS = ['labels', 'annotations', 'finalizers', 'ownerReferences'] as const;

/** What `addLabel` and its kin write to. The public `toJson` would resolve and copy all of it a second time. */
type MetadataState = Record<(typeof COLLECTIONS)[number] | '_additionalAttributes', object>;

/**
 * An `ApiObject` that keeps every field it is given, and never puts the chart's namespace on a cluster-scoped kind.
 * JSON patches, `metadata.addLabel` and resolvers work as on any other.
 */
export class Resource extends ApiObject {
  #body: ResourceProps;
  #patches?: JsonPatch[];

  constructor(scope: Construct, id: string, props: ResourceProps) {
    super(scope, id, props);
    this.#body = props;
  }

  override addJsonPatch(...patches: JsonPatch[]): void {
    super.addJsonPatch(...patches);
    (this.#patches ??= []).push(...patches);
  }

  /** @internal Swaps everything but the metadata. */
  replaceBody(body: ResourceProps): void {
    this.#body = body;
  }

  override toJson(): Manifest {
    const resolvers = (this.node.root as App).resolvers.slice(0, -BUILT_IN_RESOLVERS);
    const resolving = resolvers.length > 0 ? { object: this, resolvers } : undefined;
    try {
      const json = serialize({ ...this.#body, metadata: this.#metadata() }, resolving) as Manifest;
      const patched = this.#patches ? (JsonPatch.apply(json, ...this.#patches) as Manifest) : json;
      const { apiVersion, kind, metadata, ...rest } = patched;
      return { apiVersion, kind, metadata, ...rest };
    } catch (error) {
      const cause = error instanceof Error ? error.message.split('\n')[0] : String(error);
      throw new UmbrellaError(`${this.node.path}: ${this.kind} ${this.name} cannot be serialized: ${cause}`);
    }
  }

  #metadata(): Record<string, unknown> {
    const state = this.metadata as unknown as MetadataState;
    const metadata: Record<string, unknown> = {
      ...state._additionalAttributes,
      name: this.name,
      namespace: isClusterScoped(this) ? undefined : this.metadata.namespace,
    };
    for (const field of COLLECTIONS) {
      metadata[field] = Object.values(state[field]).some((value) => value != null) ? state[field] : undefined;
    }
    return metadata;
  }
}
