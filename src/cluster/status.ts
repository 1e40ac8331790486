import { healthRules } from '../core/health-rules';
import { displayName, identityOf, type Manifest } from '../core/manifest';
import { groupBy, inParallel } from './collections';
import { type Enforcement, enforcement } from './enforcement';
import { type Addition, controlsAccess, describeAddition, findAdditions } from './ownership/additions';
import { below } from './ownership/fields';
import { diagnose, hasHealth, isWorkload, podsOf, startOf } from './rollout/health';
import {
  annotation,
  CRD,
  DEPLOYMENT,
  DIGEST_ANNOTATION,
  is,
  label,
  listAt,
  type Live,
  NAMESPACE,
  ref,
  SECRET,
} from './objects';
import { staleControllers } from './rollout/restart';
import { certificateOf, secretUses } from './secrets';
import type { Session } from './session';
import { type Item, survey } from './rollout/survey';
import { refused } from './client/transport';

/** One component, or the user's own objects. */
export interface ComponentStatus {
  readonly name: string;
  readonly namespace: string;
  /** What runs in the cluster. */
  readonly version?: string;
  /** What the stack asks for. */
  readonly wanted?: string;
  readonly state: 'Healthy' | 'Progressing' | 'Failing' | 'Drifted' | 'Stale' | 'Missing';
  readonly notes: readonly string[];
}

/** When the certificate now in a Secret got there. */
function certificateTime(secret: Live): number | undefined {
  const certificate = certificateOf(secret);
  const written = secret.metadata.managedFields?.find(({ fieldsV1 }) => below(fieldsV1, 'data', 'tls.crt'))?.time;
  return certificate && Date.parse(written ?? certificate.validFrom);
}

/** Programs load their keys once, so a pod that is older than its certificate still serves the one before. */
async function outlivedCertificates({ cluster }: Session, workload: Live): Promise<string[]> {
  const { name, namespace } = workload.metadata;
  const names = new Set(
    secretUses(workload, true)
      .filter(({ blocking }) => blocking)
      .map((use) => use.name),
  );
  const secrets = await cluster
    .getAll([...names].map((each) => ref(SECRET, each, namespace)))
    .catch((error: unknown) => {
      if (refused(error, 403)) return new Map<string, Live>();
      throw error;
    });
  const renewed = [...secrets.values()].filter(certificateTime);
  const pods = renewed.length > 0 ? await podsOf(cluster, workload) : [];
  return renewed.flatMap((secret) =>
    pods
      .filter((pod) => startOf(pod) < (certificateTime(secret) ?? 0))
      .map(
        (pod) =>
          `pod ${pod.metadata.name} is older than the certificate in ${displayName(secret)}. Run: kubectl -n ${namespace} rollout restart ${workload.kind.toLowerCase()}/${name}`,
      ),
  );
}

function versionOf(workload: Manifest | undefined): string | undefined {
  const image = String(listAt(workload, 'spec', 'template', 'spec', 'containers')[0]?.image);
  return label(workload, 'app.kubernetes.io/version') ?? /:([\w.-]+)(@.*)?$/.exec(image)?.[1];
}

/** How others have changed a policy, route or role since the stack wrote it. */
function driftOf({ manifest, live, action }: Item, addition: Addition | undefined): string[] {
  const [name, notes] = [displayName(manifest), [] as string[]];
  const sameInStack = annotation(live, DIGEST_ANNOTATION) === annotation(manifest, DIGEST_ANNOTATION);
  if (action === 'update' && sameInStack && controlsAccess(manifest))
    notes.push(`${name} was changed in the cluster. Run umbrella diff to see how, and umbrella apply to undo it.`);
  if (addition)
    notes.push(
      `${name} has ${describeAddition(addition)}. Copy that into the stack, or run umbrella apply --remove-additions.`,
    );
  return notes;
}

async function statusOf(
  session: Session,
  items: readonly Item[],
  additions: ReadonlyMap<Item, Addition>,
): Promise<ComponentStatus> {
  const { cluster, plan } = session;
  const rules = healthRules(plan);
  const component = items[0]?.component;
  const operands = await cluster.getAll(
    (component?.operands ?? []).map(({ name, namespace }) => ref(DEPLOYMENT, name, namespace)),
  );
  const plane = component?.controlPlane && ref(component.controlPlane.resource, component.controlPlane.resource.name);
  const planes = await cluster.getAll(plane ? [plane] : []);
  const lives = [...items.flatMap(({ live }) => live ?? []), ...operands.values(), ...planes.values()];
  const workloads = lives.filter(isWorkload);
  const identity = {
    name: component?.name ?? 'your own objects',
    namespace: component?.namespace ?? '',
    version:
      component &&
      (versionOf(workloads[0]) ??
        label(
          lives.findLast((live) => !is(live, CRD)),
          'app.kubernetes.io/version',
        )),
    wanted: component && (versionOf(items.find(({ manifest }) => isWorkload(manifest))?.manifest) ?? component.version),
  };
  const missing = items.filter(({ live, done }) => !live && !done);
  if (items.every(({ live, manifest }) => !live || is(manifest, CRD, NAMESPACE)) && missing.length > 0) {
    return { ...identity, version: undefined, state: 'Missing', notes: [] };
  }

  const healths = await inParallel(
    lives.filter((live) => hasHealth(live, rules)),
    cluster.concurrency,
    async (live) => ({
      live,
      ...(await diagnose(cluster, live, rules)),
    }),
  );
  const ill = healths.filter(({ state }) => state !== 'healthy');
  const stale = (await staleControllers(session, items)).map(
    ({ deployment, reason }) => `${displayName(deployment)} ${reason}. Run umbrella apply.`,
  );
  // Nothing tells whether someone else's program reloads its certificates.
  for (const workload of component && !component.addon ? workloads : [])
    stale.push(...(await outlivedCertificates(session, workload)));
  const drift = items.flatMap((item) => driftOf(item, additions.get(item)));
  const notes = [
    ...missing.map(({ manifest }) => `${displayName(manifest)} does not exist`),
    ...(plane && planes.size === 0
      ? [`${displayName(plane)} does not exist. Its operator creates it when it starts.`]
      : []),
    ...ill.map(({ live, detail }) => `${displayName(live)}: ${detail}`),
    ...drift,
    ...stale,
  ];
  if (missing.length > 0 || (plane && planes.size === 0) || ill.some(({ state }) => state === 'failing'))
    return { ...identity, state: 'Failing', notes };
  if (drift.length > 0) return { ...identity, state: 'Drifted', notes };
  return { ...identity, state: ill.length > 0 ? 'Progressing' : stale.length > 0 ? 'Stale' : 'Healthy', notes };
}

/** The status of each component that has items here, by its id. The user's own objects are under the empty id. */
export async function componentStatuses(
  session: Session,
  items: readonly Item[],
  additions: readonly Addition[],
): Promise<Map<string, ComponentStatus>> {
  const added = new Map(additions.map((each) => [each.item, each]));
  // The stack's own Namespace belongs to no component, and is none of the user's objects either.
  const own = identityOf(ref(NAMESPACE, session.plan.namespace));
  const groups = groupBy(
    items.filter(({ key }) => key !== own),
    ({ component }) => component?.id ?? '',
  );
  return new Map(
    await inParallel(
      [...groups],
      session.cluster.concurrency,
      async ([id, group]) => [id, await statusOf(session, group, added)] as const,
    ),
  );
}

/** Each component's health and version, and how the cluster's policies are doing. It only reads. */
export async function status(
  session: Session,
): Promise<{ inventory: string; components: ComponentStatus[]; policies?: Enforcement }> {
  const state = await survey(session);
  const components = await componentStatuses(session, state.items, await findAdditions(session, state));
  return {
    inventory: state.inventory.name,
    components: [...components.values()],
    policies: await enforcement(session),
  };
}
