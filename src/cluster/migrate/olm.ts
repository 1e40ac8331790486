import { UmbrellaError } from '../../core/finding';
import { displayName, identityOf } from '../../core/manifest';
import { groupBy, inParallel } from '../collections';
import {
  annotation,
  BINDINGS,
  CONFIG_MAP,
  is,
  label,
  listAt,
  type Live,
  ownedBy,
  ROLES,
  SERVICE,
  SERVICE_ACCOUNT,
  textAt,
} from '../objects';
import { isOlmOwner, OLM_GROUP } from '../ownership/owners';
import { isOperator } from '../preflight/ownership';
import { write } from '../rollout';
import type { Session } from '../session';
import { changes, type Survey } from '../rollout/survey';
import { untilGone } from '../rollout/wait';

export const SUBSCRIPTION = { apiVersion: `${OLM_GROUP}/v1alpha1`, kind: 'Subscription' };
export const CSV = { apiVersion: `${OLM_GROUP}/v1alpha1`, kind: 'ClusterServiceVersion' };
const CLUSTER_ROLE = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole' };
export const OPERATOR_CONDITION = { apiVersion: `${OLM_GROUP}/v2`, kind: 'OperatorCondition' };

/** What OLM v0 has of the stack's operators. */
export interface OlmInstall {
  /** A dependent's comes before those of its dependencies, which OLM would otherwise subscribe to again. */
  readonly subscriptions: readonly Live[];
  readonly csvs: readonly Live[];
  /** What the CSVs brought and the stack does not have. */
  readonly leftovers: readonly Live[];
  /** The ClusterRoles that OLM added to `admin`, `edit` and `view`. Each belongs to a CRD, and so stays. */
  readonly aggregated: readonly Live[];
}

function refuseDependents(staying: readonly Live[], packages: readonly string[], crds: ReadonlySet<string>): void {
  for (const csv of staying) {
    const properties = annotation(csv, 'operatorframework.io/properties') ?? '';
    const needed =
      packages.find(
        (name) => properties.includes('olm.package.required') && properties.includes(`"packageName":"${name}"`),
      ) ??
      listAt(csv, 'spec', 'customresourcedefinitions', 'required')
        .map(({ name }) => String(name))
        .find((name) => crds.has(name));
    if (!needed) continue;
    throw new UmbrellaError(
      `${displayName(csv)} stays with OLM and requires ${needed}, so OLM would install that again.\n  Add that operator to the stack, or remove it from OLM first.`,
      1,
    );
  }
}

export async function findOlmInstall({ cluster }: Session, { items }: Survey): Promise<OlmInstall> {
  const operators = items.filter(isOperator).toReversed();
  const packages = operators.map(({ component }) => component?.olmPackage as string);
  // Vendors rename the package and keep the Deployment.
  const rankOf = (csv: Live) =>
    operators.findIndex(({ manifest }) =>
      listAt(csv, 'spec', 'install', 'spec', 'deployments').some(({ name }) => name === manifest.metadata.name),
    );
  const all = await cluster.list(CSV, { labelSelector: '!olm.copiedFrom' });
  const csvs = all.filter((csv) => rankOf(csv) >= 0).sort((a, b) => rankOf(a) - rankOf(b));
  const subscriptions = (await cluster.list(SUBSCRIPTION))
    .map((live) => {
      const names = ['installedCSV', 'currentCSV'].map((field) => textAt(live, 'status', field));
      const csv = csvs.find(
        ({ metadata }) => metadata.namespace === live.metadata.namespace && names.includes(metadata.name),
      );
      return { live, rank: csv ? rankOf(csv) : packages.indexOf(textAt(live, 'spec', 'name') ?? '') };
    })
    .filter(({ rank }) => rank >= 0)
    .sort((a, b) => a.rank - b.rank)
    .map(({ live }) => live);
  const crds = new Set(operators.flatMap(({ component }) => component?.crds ?? []));
  // Also when an interrupted run has already deleted the CSVs.
  const roles = (await cluster.served(CSV)) ? await cluster.list(CLUSTER_ROLE) : [];
  const aggregated = roles.filter(
    ({ metadata: { labels = {}, ownerReferences = [] } }) =>
      Object.keys(labels).some((key) => key.startsWith('olm.opgroup.permissions/aggregate-to-')) &&
      ownerReferences.some(({ name }) => crds.has(name)),
  );
  if (csvs.length === 0) return { subscriptions, csvs, leftovers: [], aggregated };
  refuseDependents(
    all.filter((csv) => !csvs.includes(csv)),
    packages,
    crds,
  );

  const isTheirs = (live: Live) =>
    csvs.some(
      ({ metadata: { uid, name, namespace } }) =>
        ownedBy(live, uid) || (label(live, 'olm.owner') === name && label(live, 'olm.owner.namespace') === namespace),
    );
  const planned = new Set(items.map(({ key }) => key));
  const found = new Map<string, Live>();
  const bindings: Live[] = [];
  for (const namespace of new Set(csvs.map(({ metadata }) => metadata.namespace))) {
    for (const type of [OPERATOR_CONDITION, SERVICE, CONFIG_MAP, ...BINDINGS, ...ROLES]) {
      for (const live of await cluster.list(type, { namespace })) {
        if (isTheirs(live) && !planned.has(identityOf(live))) found.set(identityOf(live), live);
        else if (is(live, ...BINDINGS)) bindings.push(live);
      }
    }
  }
  // Someone's Prometheus may be bound to a bundled role.
  const bound = new Set(
    bindings.map((binding) => `${textAt(binding, 'roleRef', 'kind')} ${textAt(binding, 'roleRef', 'name')}`),
  );
  return {
    subscriptions,
    csvs,
    aggregated,
    leftovers: [...found.values()].filter(({ kind, metadata }) => !bound.has(`${kind} ${metadata.name}`)),
  };
}

/** Names the roles that outlive OLM, since they let whoever may edit a namespace change its policies. */
export function aggregatedRolesReport({ aggregated }: OlmInstall): string[] {
  if (aggregated.length === 0) return [];
  const byCrd = groupBy(aggregated, ({ metadata }) => metadata.ownerReferences?.[0]?.name ?? '');
  return [
    'These ClusterRoles of OLM stay. They let whoever has admin or edit in a namespace change these resources there, and view read them:',
    ...[...byCrd.values()].map((roles) => `  ${roles.map(({ metadata }) => metadata.name).join(' ')}`),
    '  To end that, grant what your teams need with roles of your own, then pass these names to: kubectl delete clusterrole',
  ];
}

/** Ends OLM's hold on the operators while their pods keep running, with their permissions. */
export async function leaveOlm(session: Session, survey: Survey, { subscriptions, csvs }: OlmInstall): Promise<void> {
  const { cluster, progress } = session;
  for (const subscription of subscriptions) {
    await cluster.delete(subscription);
    progress.done(`deleted ${displayName(subscription)}`);
  }
  if (csvs.length === 0) return;

  // A CSV's finalizer deletes cluster roles by label, whatever the cascade. Ours must be there, and unlabelled, by then.
  const placed = survey.items.filter(
    ({ manifest: { metadata } }) => !metadata.namespace || survey.namespaces.has(metadata.namespace),
  );
  for (const item of placed) {
    if (!changes(item)) continue;
    if (is(item.manifest, ...ROLES, ...BINDINGS) || (is(item.manifest, SERVICE_ACCOUNT) && !item.live))
      await write(session, survey.inventory.name, item);
  }
  // Orphaning does this too, but only for the dependents that the garbage collector has already seen.
  const owned = survey.items.filter(({ live }) => live?.metadata.ownerReferences?.some(isOlmOwner));
  await inParallel(owned, cluster.concurrency, ({ manifest }) =>
    cluster.edit(manifest, ({ metadata: { ownerReferences = [] } }) =>
      ownerReferences.some(isOlmOwner)
        ? { metadata: { ownerReferences: ownerReferences.filter((owner) => !isOlmOwner(owner)) } }
        : undefined,
    ),
  );
  for (const csv of csvs) {
    if (!csv.metadata.deletionTimestamp) await cluster.delete(csv, 'Orphan');
    progress.done(`deleted ${displayName(csv)}, and left what it owned`);
  }
  await untilGone(session, csvs);
}
