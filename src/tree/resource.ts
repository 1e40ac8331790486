import { ApiObject, type ApiObjectMetadata, JsonPatch } from 'cdk8s';
import type { Construct } from 'constructs';
import { UmbrellaError } from '../core/finding';
import { isClusterScoped } from '../core/kinds';
import { type Manifest, setOwn } from '../core/manifest';
import { serialize, serializeSharing, sortedKeys } from '../serializer';
import { unshared } from '../serializer/shared';
import { metadataState, userResolvers } from './cdk8s-internals';

/** Any Kubernetes object, in its own spelling. */
export interface ResourceProps {
  readonly apiVersion: string;
  readonly kind: string;
  /** @default a name made from the construct's path, and the chart's namespace and labels */
  readonly metadata?: ApiObjectMetadata;
  readonly [field: string]: unknown;
}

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
    const resolvers = userResolvers(this);
    const resolving = resolvers.length > 0 ? { object: this, resolvers } : undefined;
    try {
      const draft = { ...this.#body, metadata: this.#metadata() };
      // A resolver may change the value that it is shown.
      const json = serialize(resolving ? unshared(draft) : draft, resolving) as Manifest;
      const patched = this.#patches ? (JsonPatch.apply(json, ...this.#patches) as Manifest) : json;
      const { apiVersion, kind, metadata, ...rest } = patched;
      return { apiVersion, kind, metadata, ...rest };
    } catch (error) {
      throw this.#failure(error);
    }
  }

  /** @internal Whether an object is one of these, and comes out as it was constructed. */
  static isUntouched(object: ApiObject): object is Resource {
    return (
      #body in object &&
      !object.#patches &&
      object.toJson === Resource.prototype.toJson &&
      userResolvers(object).length === 0
    );
  }

  /** @internal What any object's `toJson` gives, for reading only: it may have parts in common with others. */
  static manifestOf(object: ApiObject): Manifest {
    return Resource.isUntouched(object) ? object.#sharing() : (object.toJson() as Manifest);
  }

  #sharing(): Manifest {
    try {
      const body = this.#body;
      const manifest = {
        apiVersion: serializeSharing(body.apiVersion),
        kind: serializeSharing(body.kind),
        metadata: serializeSharing(this.#metadata()),
      };
      for (const key of sortedKeys(body)) {
        const value = Object.hasOwn(manifest, key) ? undefined : serializeSharing(body[key]);
        if (value != null) setOwn(manifest, key, value);
      }
      return manifest as Manifest;
    } catch (error) {
      throw this.#failure(error);
    }
  }

  #failure(error: unknown): UmbrellaError {
    const cause = error instanceof Error ? error.message.split('\n')[0] : String(error);
    return new UmbrellaError(`${this.node.path}: ${this.kind} ${this.name} cannot be serialized: ${cause}`);
  }

  #metadata(): Record<string, unknown> {
    const namespace = isClusterScoped(this) ? undefined : this.metadata.namespace;
    const state = metadataState(this);
    if (!state) return { ...this.metadata.toJson(), name: this.name, namespace };
    const metadata = {
      annotations: unlessBlank(state.annotations),
      finalizers: unlessBlank(state.finalizers),
      labels: unlessBlank(state.labels),
      name: this.name,
      namespace,
      ownerReferences: unlessBlank(state.ownerReferences),
    };
    // Not a spread, which is slow when keys are added after it.
    const others = state._additionalAttributes as Record<string, unknown>;
    for (const key in others) if (!Object.hasOwn(metadata, key)) setOwn(metadata, key, others[key]);
    return metadata;
  }
}

function unlessBlank(collection: object): object | undefined {
  for (const key in collection) if (collection[key as keyof object] != null) return collection;
  return undefined;
}
