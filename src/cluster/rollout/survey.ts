import { isDeepStrictEqual } from 'node:util';
import { groupOf, identityOf, type Manifest } from '../../core/manifest';
import type { ForeignFields, Plan, PlanComponent, PlanObject } from '../../core/plan';
import type { Cluster, Resource } from '../client/cluster';
import { groupBy, inParallel } from '../collections';
import { AddonsInCluster } from './addons';
import { isAddonJob, jobState } from './jobs';
import { stamped, tryOut, withoutForeign, withoutScaled } from './desired';
import { controlPlaneOf } from '../ownership/control-plane';
import { contains, covers, otherWriters, ourFields } from '../ownership/fields';
import { type Entry, identify, type Inventory, keyOf, readInventories } from '../state/inventory';
import {
  annotation,
  asWritten,
  CRD,
  DIGEST_ANNOTATION,
  INVENTORY_ANNOTATION,
  is,
  listAt,
  type Live,
  NAMESPACE,
  ref,
  RELEASE_ANNOTATION,
  SECRET,
  textAt,
  type Type,
} from '../objects';
import { withEncodedData } from '../secrets';
import { type Session, takesFromOthers } from '../session';
import { refused } from '../client/transport';

/** One object of the Plan beside its state in the cluster. */
export interface Item {
  readonly source: PlanObject;
  readonly component?: PlanComponent;
  readonly key: string;
  /** What is sent to the API server. */
  readonly manifest: Manifest;
  readonly live?: Live;
  /** Its fields that a running operator writes. */
  readonly foreign: readonly ForeignFields[];
  /** `leave` is for a namespace that was there before, and for a CRD from a later release. */
  readonly action: 'create' | 'update' | 'none' | 'leave';
  /** Set on an add-on's Job that has run to its end, and so need not exist. */
  readonly done?: boolean;
  /** Why the API server cannot be asked what a write would do, as a clause. */
  readonly noDryRun?: string;
}

/** The Plan beside the cluster. Every command decides from this, and making it only reads. */
export interface Survey {
  readonly items: readonly Item[];
  /** The stack's namespace. The inventory has another until a change of it is applied. */
  readonly namespace: string;
  /** As stored, or empty for a new stack. */
  readonly inventory: Inventory;
  readonly others: readonly Inventory[];
  /** What the inventory lists and the Plan no longer has. */
  readonly dropped: readonly Entry[];
  /** Those of the namespaces that the Plan uses which exist. */
  readonly namespaces: ReadonlyMap<string, Live>;
}

/** How a kind is addressed, also when its CRD is still to be applied. */
export async function resourceFor({ plan, cluster }: Session, type: Type): Promise<Resource | undefined> {
  const served = await cluster.resource(type);
  if (served) return served;
  const crd = plan.objects.find(
    ({ manifest }) =>
      is(manifest, CRD) &&
      textAt(manifest, 'spec', 'names', 'kind') === type.kind &&
      textAt(manifest, 'spec', 'group') === groupOf(type.apiVersion) &&
      listAt(manifest, 'spec', 'versions').some(
        ({ name, served }) => served && type.apiVersion.endsWith(`/${String(name)}`),
      ),
  )?.manifest;
  const brought = controlPlaneOf(plan)?.apis.find((api) => is(type, api));
  const plural = textAt(crd, 'spec', 'names', 'plural') ?? brought?.crd.split('.')[0];
  return plural
    ? { apiVersion: type.apiVersion, plural, namespaced: textAt(crd, 'spec', 'scope') !== 'Cluster' }
    : undefined;
}

/** The Plan's objects, each with a namespace exactly when its kind has one. */
export async function scoped(session: Session): Promise<PlanObject[]> {
  const resources = new Map<string, Resource | undefined>();
  const objects: PlanObject[] = [];
  for (const object of session.plan.objects) {
    const { manifest } = object;
    const type = `${manifest.apiVersion} ${manifest.kind}`;
    if (!resources.has(type)) resources.set(type, await resourceFor(session, manifest));
    const namespaced = resources.get(type)?.namespaced ?? Boolean(manifest.metadata.namespace);
    const namespace = namespaced ? (manifest.metadata.namespace ?? session.plan.namespace) : undefined;
    const same = namespace === manifest.metadata.namespace;
    objects.push(
      same ? object : { ...object, manifest: { ...manifest, metadata: { ...manifest.metadata, namespace } } },
    );
  }
  return objects;
}

/** A component's singleton cannot be renamed without deleting what it owns, so one that exists keeps its name. */
async function underLiveName(cluster: Cluster, object: PlanObject): Promise<PlanObject> {
  const { manifest } = object;
  const found = await cluster.list(manifest, { namespace: manifest.metadata.namespace });
  const name = found.length === 1 ? found[0]?.metadata.name : undefined;
  return name ? { ...object, manifest: { ...manifest, metadata: { ...manifest.metadata, name } } } : object;
}

/** A release is later than its own candidates, such as `1.6.0-rc1`. */
export function isLater(version: string, than: string): boolean {
  if (than.startsWith(`${version}-`) || version.startsWith(`${than}-`)) return version.length < than.length;
  return version.localeCompare(than, 'en', { numeric: true }) > 0;
}

/** What a CRD is stamped with: Kuadrant's release, or an add-on's name and version, as in `cert-manager@1.2.3`. */
function releaseOf({ version }: Plan, component: PlanComponent | undefined): string {
  return component?.addon ? `${component.name}@${component.version.replace(/^v/, '')}` : version;
}

/** Versions say which CRD is the later only within one program. */
function isFromLaterRelease(live: Live | undefined, release: string): boolean {
  const [was, is] = [annotation(live, RELEASE_ANNOTATION) ?? '', release].map((each) => /^(.*@)?(\d.*)$/.exec(each));
  return Boolean(was && is && was[1] === is[1] && isLater(was[2] as string, is[2] as string));
}

/** The objects by which a stack is known. Stacks can share CRDs, so those count only where they are an add-on's all. */
function tellingObjects(objects: readonly PlanObject[]): PlanObject[] {
  const unshared = objects.filter(({ manifest }) => !is(manifest, CRD, NAMESPACE));
  if (unshared.some(({ component, addon }) => component && !addon))
    return unshared.filter(({ component }) => component);
  return unshared.length > 0 ? unshared : objects.filter(({ addon, manifest }) => addon && is(manifest, CRD));
}

async function actionFor(
  cluster: Cluster,
  { manifest, live, noDryRun }: Omit<Item, 'action'>,
): Promise<Item['action']> {
  if (!live) return 'create';
  const marks = [DIGEST_ANNOTATION, INVENTORY_ANNOTATION, RELEASE_ANNOTATION];
  if (live.metadata.deletionTimestamp || marks.some((key) => annotation(live, key) !== annotation(manifest, key))) {
    return 'update';
  }
  const { apiVersion: _version, kind: _kind, metadata, ...body } = manifest;
  const stated = { ...body, metadata: { labels: metadata.labels, annotations: metadata.annotations } };
  const others = otherWriters(live).map(({ fieldsV1 }) => fieldsV1);
  if (!is(manifest, SECRET) && covers(ourFields(live), stated, others) && contains(live, stated)) return 'none';
  if (noDryRun) return 'update';
  // The API server may spell a value its own way, such as 1000m as 1. Only it can say whether that is a change.
  try {
    const result = await tryOut(cluster, manifest, live);
    return isDeepStrictEqual(asWritten(result), asWritten(live)) ? 'none' : 'update';
  } catch (error) {
    if (refused(error, 400, 403, 404, 422)) return 'update';
    throw error;
  }
}

export async function survey(session: Session): Promise<Survey> {
  const { plan, cluster } = session;
  cluster.rediscover();
  const inventories = await readInventories(session);
  const objects = await scoped(session);
  const components = new Map(plan.components.map((component) => [component.id, component]));
  for (const [index, object] of objects.entries()) {
    const singleton = components.get(object.component ?? '')?.singleton;
    if (singleton && is(object.manifest, singleton)) objects[index] = await underLiveName(cluster, object);
  }

  const manifests = objects.map(({ manifest }) => manifest);
  const names = new Set(
    manifests.flatMap((each) => (is(each, NAMESPACE) ? each.metadata.name : (each.metadata.namespace ?? []))),
  );
  const liveNamespaces = await cluster.getAll([...names].map((name) => ref(NAMESPACE, name)));
  const namespaces = new Map([...liveNamespaces.values()].map((live) => [live.metadata.name, live]));
  const possible = manifests.filter(
    (each) => !is(each, NAMESPACE) && (!each.metadata.namespace || namespaces.has(each.metadata.namespace)),
  );
  const lives = new Map([...liveNamespaces, ...(await cluster.getAll(possible))]);

  const keys = tellingObjects(objects).map(({ manifest }) => identityOf(manifest));
  const name =
    session.inventory ??
    identify(
      plan.namespace,
      new Map(keys.map((key) => [key, annotation(lives.get(key), INVENTORY_ANNOTATION)])),
      inventories,
    );
  const inventory = inventories.find((each) => each.name === name) ?? { name, namespace: plan.namespace, entries: [] };

  const foreignFields = groupBy(
    plan.components.flatMap(({ foreignFields = [] }) => foreignFields),
    ({ group, kind, namespace, name }) => `${group}/${kind}/${namespace}/${name}`,
  );
  const addons = new AddonsInCluster(objects, lives);
  const runs = new Map(inventory.entries.filter(({ ran }) => ran).map((entry) => [keyOf(entry), entry.ran]));
  const items = await inParallel(objects, cluster.concurrency, async (source): Promise<Item> => {
    const key = identityOf(source.manifest);
    const live = lives.get(key);
    const foreign = foreignFields.get(key) ?? [];
    const wanted = withoutScaled(withoutForeign(source.manifest, foreign), live);
    const component = components.get(source.component ?? '');
    const manifest = stamped(withEncodedData(wanted), name, releaseOf(plan, component));
    const noDryRun = addons.wouldRefuse(manifest) ? 'the webhook of an add-on is down' : undefined;
    const item = { source, component, key, manifest, live, foreign, noDryRun };
    if (isAddonJob(source)) {
      const state = jobState(source, manifest, live, addons.isIncomplete(source) ? undefined : runs.get(key));
      if (state !== 'due') return { ...item, action: 'none', done: state === 'done' };
      return live ? { ...item, action: 'update', noDryRun: 'the Job is replaced' } : { ...item, action: 'create' };
    }
    const owner = annotation(live, INVENTORY_ANNOTATION);
    // A tenant takes the namespace that we made for it along when it moves to another stack.
    const moves =
      owner && source.tenant && (takesFromOthers(session) || !inventories.some((each) => each.name === owner));
    const leave = is(manifest, CRD)
      ? isFromLaterRelease(live, releaseOf(plan, component))
      : is(manifest, NAMESPACE) && live && owner !== name && !moves;
    return { ...item, action: leave ? 'leave' : await actionFor(cluster, item) };
  });

  const planned = new Set(items.map(({ key }) => key));
  const dropped = inventory.entries.filter((entry) => !planned.has(keyOf(entry)));
  const others = inventories.filter((each) => each !== inventory);
  return { items, namespace: plan.namespace, inventory, others, dropped, namespaces };
}

/** Whether it is to be written. */
export function changes({ action }: Item): boolean {
  return action === 'create' || action === 'update';
}

/** What the inventory lists for the Plan's objects. Once they are `rolledOut`, every Job among them has run. */
export function entriesOf({ items }: Survey, { rolledOut = false } = {}): Entry[] {
  return items
    .filter(({ action, manifest }) => action !== 'leave' || is(manifest, CRD))
    .map(({ manifest, source, component, done }) => ({
      apiVersion: manifest.apiVersion,
      kind: manifest.kind,
      name: manifest.metadata.name,
      namespace: manifest.metadata.namespace,
      phase: source.phase,
      component: component?.name,
      tenant: source.tenant,
      addon: source.addon,
      ran: done || (rolledOut && isAddonJob(source)) ? annotation(manifest, DIGEST_ANNOTATION) : undefined,
    }));
}
