import { type WatchOptions, watch } from '../cluster/client/watch';
import { groupBy } from '../cluster/collections';
import { CRD, DEPLOYMENT, is, label, ref } from '../cluster/objects';
import type { Survey } from '../cluster/rollout/survey';
import type { Session } from '../cluster/session';
import { headOf } from '../cluster/state/storage';
import { identityOf, type Manifest } from '../core/manifest';
import { MANAGED_BY } from '../values/labels';

const LABEL = 'app.kubernetes.io/managed-by';
/** Objects without our label are watched in each of a few namespaces, and else in the whole cluster. */
const FEW_NAMESPACES = 5;

/** An object whose change may concern a component. */
export interface Subject {
  readonly object: Manifest;
  /** The component's id, which is empty for the user's own objects. */
  readonly component: string;
  /** Whether the label that we put on it finds it. */
  readonly labelled: boolean;
}

/** The stack's objects, its inventory, and the objects that its components' health depends on. */
export function subjectsOf(session: Session, { items, inventory }: Survey): Subject[] {
  const own = items.map(({ manifest, source, action }) => ({
    object: ref(manifest, manifest.metadata.name, manifest.metadata.namespace),
    component: source.component ?? '',
    labelled: label(manifest, LABEL) === MANAGED_BY && action !== 'leave' && !is(manifest, CRD),
  }));
  const others = session.plan.components.flatMap(({ id, operands = [], detectsAtStart = [], controlPlane }) =>
    [
      ...operands.map(({ name, namespace }) => ref(DEPLOYMENT, name, namespace)),
      ...detectsAtStart.map((name) => ref(CRD, name)),
      ...(controlPlane ? [ref(controlPlane.resource, controlPlane.resource.name)] : []),
    ].map((object) => ({ object, component: id, labelled: false })),
  );
  return [...own, ...others, { object: headOf(session, inventory.name), component: '', labelled: true }];
}

function scopesOf(subjects: readonly Subject[]): WatchOptions[] {
  if (subjects[0]?.labelled) return [{ labelSelector: `${LABEL}=${MANAGED_BY}` }];
  const namespaces = [...new Set(subjects.map(({ object }) => object.metadata.namespace))];
  return namespaces.length > FEW_NAMESPACES ? [{}] : namespaces.map((namespace) => ({ namespace }));
}

/**
 * Opens a watch or two for each kind, however many objects there are, and fetches only metadata.
 *
 * @param onVersion is given each subject's version, at first and whenever it changes. A missing subject has none.
 */
export function watchSubjects(
  { cluster }: Session,
  subjects: readonly Subject[],
  onVersion: (key: string, component: string, version: string | undefined) => void,
  onError: (error: unknown) => void,
  signal: AbortSignal,
): void {
  const groups = groupBy(subjects, ({ object, labelled }) => `${object.apiVersion} ${object.kind} ${labelled}`);
  for (const group of groups.values()) {
    const byKey = groupBy(group, ({ object }) => identityOf(object));
    const unlisted = new Set(byKey.keys());
    const tell = (key: string, version?: string) => {
      unlisted.delete(key);
      for (const { component } of byKey.get(key) ?? []) onVersion(key, component, version);
    };
    const listed = scopesOf(group).map((scope) =>
      watch(
        cluster,
        (group[0] as Subject).object,
        { ...scope, metadataOnly: true, onError },
        (live, deleted) => tell(identityOf(live), deleted ? undefined : live.metadata.resourceVersion),
        signal,
      ),
    );
    void Promise.all(listed).then(() => [...unlisted].forEach((key) => tell(key)));
  }
}
