import { dig, identityOf } from '../../core/manifest';
import { pause } from '../collections';
import { type Live, textAt, type Type } from '../objects';
import type { Cluster, ListOptions } from './cluster';
import { refused } from './transport';

export interface WatchOptions extends ListOptions {
  /** Is told why the watch is not running, once for each new reason. The watch goes on trying. */
  readonly onError?: (error: unknown) => void;
}

/** An object that went while no watch was open is reported with no more than its name, uid and version. */
export type Listener = (object: Live, deleted: boolean) => void;

/** The API server ends a watch after this many seconds, or up to twice that, so that they do not all end together. */
const LIFETIME = 300;
const [SHORTEST_PAUSE, LONGEST_PAUSE] = [250, 15_000];

/**
 * Reports every object of a kind, and then each change, until the signal aborts. It outlasts restarts of the API server,
 * and waits for a kind that is not served yet. Resolves once it has reported what there is, or has been stopped.
 */
export function watch(
  cluster: Cluster,
  { apiVersion, kind }: Type,
  { onError, ...options }: WatchOptions,
  listener: Listener,
  signal: AbortSignal,
): Promise<void> {
  const type = { apiVersion, kind };
  const known = new Map<string, Live>();

  function report(object: Live, deleted: boolean): void {
    if (signal.aborted) return;
    const { name, namespace, uid, resourceVersion, creationTimestamp } = object.metadata;
    const key = identityOf(object);
    if (deleted) known.delete(key);
    else if (known.get(key)?.metadata.resourceVersion === resourceVersion) return;
    else known.set(key, { ...type, metadata: { name, namespace, uid, resourceVersion, creationTimestamp } });
    listener(object, deleted);
  }

  /** Gives the version to watch from, or undefined when the kind is not served. */
  async function list(): Promise<string | undefined> {
    const gone = new Map(known);
    let version: string | undefined;
    for await (const page of cluster.pages(type, options)) {
      version = page.resourceVersion;
      for (const object of page.items) {
        gone.delete(identityOf(object));
        report(object, false);
      }
    }
    for (const object of gone.values()) report(object, true);
    return version;
  }

  async function follow(listed: () => void): Promise<void> {
    let [version, reason]: (string | undefined)[] = [];
    for (let working = Date.now(); !signal.aborted;) {
      try {
        version ??= await list();
        listed();
        const [opened, seconds] = [Date.now(), Math.round(LIFETIME * (1 + Math.random()))];
        for await (const event of version ? cluster.changes(type, options, version, seconds, signal) : []) {
          const [what, object] = [textAt(event, 'type'), dig(event, 'object') as Live];
          // An error event says that the version is too old, or is from before etcd was restored.
          version = what === 'ERROR' ? undefined : object.metadata.resourceVersion;
          if (!version) break;
          if (what !== 'BOOKMARK') report({ ...object, kind, ...(options.metadataOnly && type) }, what === 'DELETED');
        }
        if (version && Date.now() - opened > LONGEST_PAUSE) [working, reason] = [Date.now(), undefined];
      } catch (error) {
        if (refused(error, 404, 410, 504)) version = undefined;
        else if (!signal.aborted && reason !== String(error)) onError?.(error);
        reason = String(error);
      }
      if (!version) cluster.rediscover();
      // The longer nothing has worked, the less it matters to be quick.
      await pause(Math.min(Math.max((Date.now() - working) / 30, SHORTEST_PAUSE), LONGEST_PAUSE), signal);
    }
    listed();
  }

  return new Promise((listed) => void follow(listed));
}
