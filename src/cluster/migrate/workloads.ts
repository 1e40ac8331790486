import { formatSelector, labelSelector } from '../../core/selector';
import { dig, displayName } from '../../core/manifest';
import { podsOf } from '../rollout/health';
import {
  annotate,
  annotation,
  BINDINGS,
  DEPLOYMENT,
  DIGEST_ANNOTATION,
  is,
  listAt,
  type Live,
  numberAt,
  ownedBy,
  ref,
  REPLICA_SET,
  SERVICE,
  textAt,
} from '../objects';
import { selectorDiffers } from '../preflight/ownership';
import type { RolloutHooks } from '../rollout';
import type { Session } from '../session';
import type { Item, Survey } from '../rollout/survey';
import { until, untilGone } from '../rollout/wait';

/** On a ReplicaSet: the Deployment that was deleted above it. A later run finds it by this. */
const REPLACED = 'cdk8s-umbrella/replaced-by';

/** The old Deployments in other namespaces, by the key of the one that succeeds them. */
export type Moves = ReadonlyMap<string, readonly Live[]>;

const isRunning = (deployment: Live): boolean => numberAt(deployment, 'spec', 'replicas') !== 0;

/** An operator that moves keeps its permissions until it is stopped, although our bindings replace its own. */
export function withOldSubjects(survey: Survey, moves: Moves): Survey {
  const accounts = [...moves.values()]
    .flat()
    .filter(isRunning)
    .map((old) => ({
      kind: 'ServiceAccount',
      name: textAt(old, 'spec', 'template', 'spec', 'serviceAccountName'),
      namespace: old.metadata.namespace,
    }));
  const items = survey.items.map((item): Item => {
    if (!is(item.manifest, ...BINDINGS) || item.manifest.metadata.namespace) return item;
    const subjects = listAt(item.manifest, 'subjects');
    const added = accounts.filter((account) =>
      subjects.some(({ kind, name }) => kind === account.kind && name === account.name),
    );
    if (added.length === 0) return item;
    const manifest = annotate(
      { ...item.manifest, subjects: [...subjects, ...added] },
      { [DIGEST_ANNOTATION]: 'moving' },
    );
    return {
      ...item,
      manifest,
      action: !item.live ? 'create' : annotation(item.live, DIGEST_ANNOTATION) === 'moving' ? 'none' : 'update',
    };
  });
  return { ...survey, items };
}

/** Two copies would both be leader, so the old one stops first. It is only scaled down, in case the new one fails. */
async function stop(session: Session, survey: Survey, successor: Item, old: Live): Promise<void> {
  const { cluster, progress } = session;
  for (const { manifest, component } of survey.items) {
    const service =
      component === successor.component &&
      is(manifest, SERVICE) &&
      (await cluster.get(ref(SERVICE, manifest.metadata.name, old.metadata.namespace)));
    if (service) await cluster.delete(service);
  }
  await cluster.edit(old, (live) => (isRunning(live) ? { spec: { replicas: 0 } } : undefined));
  await until(session, 'Run the command again when they have ended.', async () =>
    (await podsOf(cluster, old, { terminating: true })).map((pod) => `${displayName(pod)} to end`),
  );
  progress.done(`stopped ${displayName(old)}`);
}

/** The successor cannot be tried under its own name while the old one lives, and must not be refused once that is gone. */
async function refuseInvalid({ cluster }: Session, { manifest }: Item): Promise<void> {
  await cluster.apply(
    { ...manifest, metadata: { ...manifest.metadata, name: `${manifest.metadata.name}-trial` } },
    { dryRun: true },
  );
}

/** Deletes a Deployment and leaves its pods running. */
async function orphan(session: Session, deployment: Live): Promise<void> {
  const { cluster, progress } = session;
  const { name, namespace, uid } = deployment.metadata;
  const selector = formatSelector(labelSelector(dig(deployment, 'spec', 'selector')) ?? []);
  for (const set of await cluster.list(REPLICA_SET, { namespace, labelSelector: selector })) {
    if (!ownedBy(set, uid) || annotation(set, REPLACED) === name) continue;
    await cluster.edit(set, () => ({ metadata: { annotations: { [REPLACED]: name } } }));
  }
  if (!deployment.metadata.deletionTimestamp) await cluster.delete(deployment, 'Orphan');
  await untilGone(session, [deployment]);
  progress.done(`deleted ${displayName(deployment)} to change its selector, and left its pods running`);
}

/** The ReplicaSets that a recreated Deployment left behind and its successor has not taken in. */
export async function abandoned({ cluster }: Session, items: readonly Item[]): Promise<Live[]> {
  const all = items.filter(({ manifest }) => is(manifest, DEPLOYMENT)).map(({ manifest }) => manifest.metadata);
  const names = new Set(all.map(({ name, namespace }) => `${namespace}/${name}`));
  const sets: Live[] = [];
  for (const namespace of new Set(all.map((each) => each.namespace)))
    sets.push(...(await cluster.list(REPLICA_SET, { namespace })));
  return sets.filter(
    (set) =>
      !set.metadata.ownerReferences?.length && names.has(`${set.metadata.namespace}/${annotation(set, REPLACED)}`),
  );
}

/** The steps of a rollout that replace old Deployments. */
export function replacingHooks(session: Session, survey: Survey, moves: Moves): RolloutHooks {
  return {
    async before(item) {
      for (const old of moves.get(item.key) ?? []) await stop(session, survey, item, old);
      if (!item.live || !selectorDiffers(item)) return false;
      await refuseInvalid(session, item);
      await orphan(session, item.live);
      return true;
    },
    async after(items) {
      for (const set of await abandoned(session, items)) {
        await session.cluster.delete(set);
        session.progress.done(`deleted ${displayName(set)}, whose pods have been replaced`);
      }
    },
  };
}
