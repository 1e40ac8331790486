import { setTimeout as sleep } from 'node:timers/promises';
import { MANAGED_BY } from '../../values/labels';
import { displayName, groupOf, identityOf, type Manifest } from '../../core/manifest';
import { groupBy, inParallel } from '../collections';
import { CRD, is, listAt, type Live, MANAGER, textAt, type Type } from '../objects';
import { ApiError, refused, type Request, type Transport } from './transport';

/** How a kind is addressed. */
export interface Resource {
  readonly apiVersion: string;
  readonly plural: string;
  readonly namespaced: boolean;
}

export interface ListOptions {
  readonly namespace?: string;
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
  /** Leave out all but each object's metadata. */
  readonly metadataOnly?: boolean;
}

/** From this many objects of a kind on, one list is cheaper than a request for each. */
const LIST_FROM = 25;
const METADATA_ONLY = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1';
const METADATA_LIST = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';

/** Reads and writes objects of any kind. */
export class Cluster {
  /** Runs before each attempt at a write. The lock sets it, so that a run which has lost the lock stops. */
  beforeWrite?: () => Promise<void>;
  private readonly discovery = new Map<string, Promise<unknown>>();
  /** CRDs come to a megabyte, and a run reads them several times. One is fetched again only when it has changed. */
  private readonly crds = new Map<string, Live>();

  /**
   * @param concurrency the most requests in flight for one batch of objects.
   * @param signal once it has aborted, every read and write throws.
   */
  constructor(
    readonly transport: Transport,
    readonly concurrency = 8,
    private readonly signal?: AbortSignal,
  ) {}

  /** Undefined when the cluster does not serve the kind at that version. */
  async resource({ apiVersion, kind }: Type): Promise<Resource | undefined> {
    const found = listAt(await this.discover(root(apiVersion)), 'resources').find(
      (resource) => resource.kind === kind && !String(resource.name).includes('/'),
    );
    return found && { apiVersion, plural: String(found.name), namespaced: found.namespaced === true };
  }

  /** The kind at the given version or, when that is no longer served, at another. */
  async served(type: Type): Promise<Resource | undefined> {
    const exact = await this.resource(type);
    if (exact || !groupOf(type.apiVersion)) return exact;
    for (const { groupVersion } of listAt(await this.discover(`/apis/${groupOf(type.apiVersion)}`), 'versions')) {
      const other = await this.resource({ apiVersion: String(groupVersion), kind: type.kind });
      if (other) return other;
    }
    return undefined;
  }

  /** Call after CRDs have changed. */
  rediscover(): void {
    this.discovery.clear();
  }

  async get(object: Manifest): Promise<Live | undefined> {
    const resource = await this.served(object);
    if (!resource) return undefined;
    const [path, action] = [pathOf(resource, object), `read ${displayName(object)}`];
    const known = this.crds.get(path);
    const version = known && textAt(await this.read(path, action, METADATA_ONLY), 'metadata', 'resourceVersion');
    if (known && version === known.metadata.resourceVersion) return known;
    const live = (await this.read(path, action)) as Live | undefined;
    if (live && is(live, CRD)) this.crds.set(path, live);
    return live;
  }

  /** Those of the objects that exist, by identity. */
  async getAll(objects: readonly Manifest[]): Promise<Map<string, Live>> {
    const found = new Map<string, Live>();
    for (const group of groupBy(objects, ({ apiVersion, kind }) => `${apiVersion} ${kind}`).values()) {
      if (group.length < LIST_FROM) continue;
      const wanted = new Set(group.map(identityOf));
      const labelSelector = `app.kubernetes.io/managed-by=${MANAGED_BY}`;
      const all = await this.list(group[0] as Manifest, { labelSelector }).catch((error: unknown) => {
        if (refused(error, 403)) return [];
        throw error;
      });
      for (const live of all) if (wanted.has(identityOf(live))) found.set(identityOf(live), live);
    }
    const rest = objects.filter((object) => !found.has(identityOf(object)));
    for (const live of await inParallel(rest, this.concurrency, (object) => this.get(object))) {
      if (live) found.set(identityOf(live), live);
    }
    return found;
  }

  /** When each of the objects that exist was made, by name. It fetches only metadata, since CRDs are large. */
  async creationTimes(objects: readonly Manifest[]): Promise<Map<string, number>> {
    const times = await inParallel(objects, this.concurrency, async (object) => {
      const found = await this.read(await this.path(object), `read ${displayName(object)}`, METADATA_ONLY);
      return [object.metadata.name, Date.parse(textAt(found, 'metadata', 'creationTimestamp') ?? '')] as const;
    });
    return new Map(times.filter(([, time]) => time));
  }

  /** Empty when the cluster does not serve the kind. */
  async list(type: Type, options: ListOptions = {}): Promise<Live[]> {
    const items: Live[] = [];
    for await (const page of this.pages(type, options)) items.push(...page.items);
    return items;
  }

  /** A list, a page at a time. There is none when the cluster does not serve the kind. */
  async *pages(
    type: Type,
    { namespace, metadataOnly, ...selectors }: ListOptions,
  ): AsyncGenerator<{ items: Live[]; resourceVersion?: string }> {
    const resource = await this.served(type);
    if (!resource) return;
    const listed = { apiVersion: resource.apiVersion, kind: type.kind };
    let next = '';
    do {
      const query = new URLSearchParams({ ...selectors, limit: '500', ...(next && { continue: next }) });
      const path = `${collectionOf(resource, namespace)}?${query}`;
      const page = await this.read(path, `list ${resource.plural}`, metadataOnly ? METADATA_LIST : undefined);
      const items = listAt(page, 'items').map((item) => ({ ...listed, ...item, ...listed }) as Live);
      yield { items, resourceVersion: textAt(page, 'metadata', 'resourceVersion') };
      next = textAt(page, 'metadata', 'continue') ?? '';
    } while (next);
  }

  /** The events of one watch request, which lasts so many seconds. `watch` keeps one going. */
  async *changes(
    type: Type,
    { namespace, metadataOnly, ...selectors }: ListOptions,
    resourceVersion: string,
    seconds: number,
    signal: AbortSignal,
  ): AsyncGenerator<unknown> {
    const resource = await this.served(type);
    if (!resource) throw new ApiError(404, `the cluster does not serve ${type.apiVersion}`, `watch ${type.kind}`);
    const watching = { watch: 'true', allowWatchBookmarks: 'true', resourceVersion, timeoutSeconds: String(seconds) };
    const path = `${collectionOf(resource, namespace)}?${new URLSearchParams({ ...selectors, ...watching })}`;
    const accept = metadataOnly ? METADATA_ONLY : undefined;
    yield* this.transport.stream({ path, accept, action: `watch ${resource.plural}` }, signal);
  }

  /** Server-side apply. The fields that the manifest states become ours, and no others are touched. */
  async apply(object: Manifest, { dryRun = false } = {}): Promise<Live> {
    const query = `?fieldManager=${MANAGER}&force=true&fieldValidation=Strict${dryRun ? '&dryRun=All' : ''}`;
    return this.retryConflicts(async () => {
      const request: Request = {
        method: 'PATCH',
        path: (await this.path(object)) + query,
        body: object,
        contentType: 'application/apply-patch+yaml',
        action: `apply ${displayName(object)}`,
      };
      return (await (dryRun ? this.send(request) : this.write(request))) as Live;
    });
  }

  /**
   * Sends the merge patch that `change` makes of the current object, and starts over if someone else wrote in between.
   * Nothing is sent when the object is gone or `change` returns undefined.
   */
  async edit(
    object: Manifest,
    change: (live: Live) => Promise<Patch | undefined> | Patch | undefined,
    manager = `${MANAGER}-edit`,
    subresource = '',
  ): Promise<Live | undefined> {
    return this.retryConflicts(async () => {
      const live = await this.get(object);
      const patch = live && (await change(live));
      if (!live || !patch) return live;
      return (await this.write({
        method: 'PATCH',
        path: `${await this.path(live)}${subresource}?fieldManager=${manager}`,
        body: { ...patch, metadata: { ...patch.metadata, resourceVersion: live.metadata.resourceVersion } },
        contentType: 'application/merge-patch+json',
        action: `change ${displayName(live)}`,
      })) as Live;
    });
  }

  /** As `edit`, for an object's status. `change` returns a merge patch of the status itself. */
  editStatus(object: Manifest, change: (live: Live) => object | undefined): Promise<Live | undefined> {
    const patchOf = (status?: object) => status && { status };
    return this.edit(object, (live) => patchOf(change(live)), `${MANAGER}-status`, '/status');
  }

  /** Deletes this very object, and never a later one of the same name. */
  async delete(live: Live, propagationPolicy: 'Background' | 'Foreground' | 'Orphan' = 'Background'): Promise<void> {
    const resource = await this.served(live);
    if (!resource) return;
    const body = { propagationPolicy, preconditions: { uid: live.metadata.uid } };
    await this.retryConflicts(async () => {
      try {
        await this.write({
          method: 'DELETE',
          path: pathOf(resource, live),
          body,
          action: `delete ${displayName(live)}`,
        });
      } catch (error) {
        if (!refused(error, 404, 409)) throw error;
        // A conflict is either another object under that name, or a passing one on ours.
        const now = error.status === 409 ? (await this.get(live))?.metadata : undefined;
        if (now?.uid === live.metadata.uid && !now.deletionTimestamp) throw error;
      }
    });
  }

  private write(request: Request): Promise<unknown> {
    return this.send(request, async () => this.beforeWrite?.());
  }

  private send(request: Request, before?: () => Promise<void>): Promise<unknown> {
    const guard = async () => {
      await before?.();
      this.signal?.throwIfAborted();
    };
    return this.transport.request({ ...request, guard });
  }

  private async retryConflicts<T>(work: () => Promise<T>): Promise<T> {
    for (let attempt = 0; ; attempt++) {
      try {
        return await work();
      } catch (error) {
        if (!refused(error, 409) || attempt >= 10) throw error;
        await sleep(Math.min(25 * 2 ** attempt, 2000));
      }
    }
  }

  private async path(object: Manifest): Promise<string> {
    const resource = await this.resource(object);
    if (resource) return pathOf(resource, object);
    throw new ApiError(404, `the cluster does not serve ${object.apiVersion}`, `write ${displayName(object)}`);
  }

  private discover(path: string): Promise<unknown> {
    if (!this.discovery.has(path)) {
      const answer = this.read(path, `discover ${path}`);
      this.discovery.set(path, answer);
      answer.catch(() => this.discovery.delete(path));
    }
    return this.discovery.get(path) as Promise<unknown>;
  }

  private async read(path: string, action: string, accept?: string): Promise<unknown> {
    try {
      return await this.send({ method: 'GET', path, action, accept });
    } catch (error) {
      if (refused(error, 404)) return undefined;
      throw error;
    }
  }
}

/** A JSON merge patch. */
export interface Patch {
  readonly metadata?: object;
  readonly spec?: object;
  readonly data?: object;
  readonly status?: object;
}

const root = (apiVersion: string): string => `${apiVersion.includes('/') ? '/apis' : '/api'}/${apiVersion}`;

function collectionOf({ apiVersion, plural, namespaced }: Resource, namespace?: string): string {
  return `${root(apiVersion)}${namespaced && namespace ? `/namespaces/${encodeURIComponent(namespace)}` : ''}/${plural}`;
}

function pathOf(resource: Resource, { metadata }: Manifest): string {
  return `${collectionOf(resource, metadata.namespace)}/${encodeURIComponent(metadata.name)}`;
}
