import { mapSelector, matches } from '../../core/selector';
import { healthRules } from '../../core/health-rules';
import { dig, displayName, type Manifest } from '../../core/manifest';
import { stageName } from '../../core/stages';
import { isDeepStrictEqual } from 'node:util';
import { adopt, holdsSettings, needsAdoption } from '../ownership/adopt';
import { groupBy, inParallel, runsOf } from '../collections';
import { restoreSelectors, untilControlPlane } from './control-plane';
import { lastKeys, removalOf } from './desired';
import { otherWriters, subtract } from '../ownership/fields';
import { hasHealth, healthOf, isWorkload } from './health';
import { CRD, DEPLOYMENT, is, isCustom, type Live, mapAt, ref, SERVICE } from '../objects';
import { deleteEarlierRun, isAddonJob } from './jobs';
import { restart, staleControllers } from './restart';
import type { Session } from '../session';
import { changes, type Item, resourceFor, type Survey } from './survey';
import { until, untilGone, untilHealthy } from './wait';

/** Where a command steps into the rollout. */
export interface RolloutHooks {
  /** Runs before an item is written. It may remove the live object, and says so by returning true. */
  before?(item: Item): Promise<boolean>;
  /** Runs once a phase's workloads are healthy, and its Services point at them. */
  after?(items: readonly Item[]): Promise<void>;
}

/** The other writers that lost fields to us between two states of an object. */
function overridden(before: Live, after: Live): string[] {
  const now = otherWriters(after);
  return otherWriters(before)
    .filter(({ manager, operation, subresource, fieldsV1 }) => {
      const same = now.find(
        (each) => each.manager === manager && each.operation === operation && each.subresource === subresource,
      );
      return Object.keys(subtract(fieldsV1, same?.fieldsV1 ?? {})).length > 0;
    })
    .map(({ manager }) => manager);
}

/** Writes one object, taking it over first if something else installed it. */
export async function write(
  session: Session,
  inventory: string,
  { manifest, live }: Pick<Item, 'manifest' | 'live'>,
): Promise<void> {
  const { cluster, progress } = session;
  // An apply to an object that is being deleted would succeed, and then vanish with it.
  if (live?.metadata.deletionTimestamp) await untilGone(session, [live]);
  const existing = live?.metadata.deletionTimestamp ? undefined : live;
  const foreign = existing && needsAdoption(existing, inventory);
  const emptied = lastKeys(manifest, existing);
  if (emptied.length > 0) await cluster.edit(manifest, () => removalOf(emptied));
  // A setting that was carried over, and is now stated, must become ours alone, or it could never leave the stack.
  const shared =
    existing && holdsSettings(existing) && otherWriters(existing).some(({ operation }) => operation === 'Update');
  if (foreign || shared) await adopt(cluster, manifest);
  const result = await cluster.apply(manifest);
  const losers = existing && !foreign ? overridden(existing, result) : [];
  const note = losers.length > 0 ? `, taking fields back from ${losers.join(', ')}` : '';
  progress.done(`${foreign ? 'adopted' : existing ? 'updated' : 'created'} ${displayName(manifest)}${note}`);
}

/**
 * A Service whose selector is new waits for the pods that it selects, or it would have no endpoints meanwhile.
 * Gives the index of the stage after which each such Service is written.
 */
function deferredServices(stages: readonly (readonly Item[])[]): Map<Item, number> {
  const items = stages.flat();
  const stageOf = new Map(stages.flatMap((members, index) => members.map((item) => [item, index])));
  const workloads = groupBy(
    items.filter(({ manifest }) => isWorkload(manifest)),
    ({ manifest }) => manifest.metadata.namespace,
  );
  const deferred = new Map<Item, number>();
  for (const item of items) {
    const selector = dig(item.manifest, 'spec', 'selector');
    if (!is(item.manifest, SERVICE) || !changes(item) || !selector) continue;
    if (isDeepStrictEqual(selector, dig(item.live, 'spec', 'selector'))) continue;
    const selected = (workloads.get(item.manifest.metadata.namespace) ?? []).filter(({ manifest }) =>
      matches(mapSelector(selector), mapAt(manifest, 'spec', 'template', 'metadata', 'labels')),
    );
    if (selected.some(({ live }) => live || item.live)) {
      deferred.set(item, Math.max(...[item, ...selected].map((each) => stageOf.get(each) ?? 0)));
    }
  }
  return deferred;
}

async function untilServed(session: Session, crds: readonly Item[], all: readonly Item[]): Promise<void> {
  const { cluster } = session;
  await untilHealthy(
    session,
    crds.map(({ manifest }) => manifest),
  );
  const kinds = new Set(crds.map(({ manifest }) => dig(manifest, 'spec', 'names', 'kind')));
  const used = groupBy(
    all.filter(({ manifest }) => kinds.has(manifest.kind)),
    ({ manifest }) => `${manifest.apiVersion} ${manifest.kind}`,
  );
  // Discovery lags behind the Established condition.
  await until(session, 'Check the API server, then run the command again.', async () => {
    cluster.rediscover();
    const missing: string[] = [];
    for (const [name, [item]] of used) {
      const type = (item as Item).manifest;
      if (!(await cluster.resource(type)) && (await resourceFor(session, type))) missing.push(`${name} to be served`);
    }
    return missing;
  });
}

/** The Deployments that operators have made from these items, as far as they exist. */
async function operandsOf({ cluster }: Session, items: readonly Item[]): Promise<Manifest[]> {
  const operands = items.flatMap(({ manifest, component }) =>
    (component?.operands ?? [])
      .filter(({ owner }) => is(manifest, owner))
      .map(({ name, namespace }) => ref(DEPLOYMENT, name, namespace)),
  );
  return [...(await cluster.getAll(operands)).values()];
}

/** Applies the add-ons' steps and then the phases. Each is healthy before the next begins, whether or not this run changed it. */
export async function rollOut(session: Session, { items, inventory }: Survey, hooks: RolloutHooks = {}): Promise<void> {
  const { cluster, progress } = session;
  const rules = healthRules(session.plan);
  const stages = groupBy(items, ({ source }) => stageName(source));
  const deferred = deferredServices([...stages.values()]);
  const writeOne = async (item: Item) => {
    const earlierRun = isAddonJob(item.source) ? item.live : undefined;
    if (earlierRun) await deleteEarlierRun(session, earlierRun);
    const isGone = earlierRun ?? (await hooks.before?.(item));
    await write(session, inventory.name, isGone ? { manifest: item.manifest } : item);
  };

  for (const [stage, [name, members]] of [...stages].entries()) {
    const due = members.filter((item) => changes(item) && !deferred.has(item));
    if (due.length > 0) progress.done(name);
    const deploysOthers = members.some(({ manifest, component }) => component?.controlPlane && isWorkload(manifest));
    if (deploysOthers) await restoreSelectors(session, inventory.name);
    const [shared, tenants] = [due.filter(({ source }) => !source.tenant), due.filter(({ source }) => source.tenant)];
    for (const batch of runsOf(shared, ({ manifest }) => manifest.kind)) {
      await inParallel(batch, cluster.concurrency, writeOne);
      if (batch.some(({ manifest }) => is(manifest, CRD))) await untilServed(session, batch, items);
    }
    await inParallel(
      [...groupBy(tenants, ({ source }) => source.tenant).values()],
      cluster.concurrency,
      async (lane) => {
        for (const item of lane) await writeOne(item);
      },
    );

    const watched = members.filter(({ manifest, done }) => !done && hasHealth(manifest, rules));
    const workloads = watched.filter(
      ({ manifest, live }) => !isCustom(manifest) && !(is(manifest, CRD) && healthOf(live, rules).state === 'healthy'),
    );
    await untilHealthy(
      session,
      workloads.map(({ manifest }) => manifest),
    );
    for (const stale of await staleControllers(session, members)) {
      await restart(session, stale);
      await untilHealthy(session, [stale.deployment]);
    }
    for (const [service, after] of deferred) if (after === stage) await writeOne(service);
    if (deploysOthers) await untilControlPlane(session, items);
    await hooks.after?.(members);

    if (!session.wait) continue;
    const resources = watched.filter(({ manifest }) => isCustom(manifest));
    await untilHealthy(session, [
      ...resources.map(({ manifest }) => manifest),
      ...(await operandsOf(session, resources)),
    ]);
    // A status with no generation in it can say Ready while the pods are still rolling.
    await untilHealthy(session, await operandsOf(session, resources));
  }
}
