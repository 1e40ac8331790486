/**
 * A server's objects change hands in place when its operator gives way to a stand-in, or comes back. Both make the same
 * names and selectors, so nothing is deleted, and the pods are replaced once.
 *
 * Each step reads what is left to do from the cluster, so a run that was killed can be repeated.
 */
import { displayName, dig, identityOf } from '../../core/manifest';
import type { ForeignFields } from '../../core/plan';
import type { StandIn } from '../../core/stand-in';
import {
  annotation,
  CLAIM,
  DEPLOYMENT,
  DIGEST_ANNOTATION,
  type FieldSet,
  INVENTORY_ANNOTATION,
  is,
  type Live,
  type ManagedFields,
  MANAGER,
  type OwnerReference,
} from '../objects';
import { below, isOurs, ourFields, union } from '../ownership/fields';
import { isApplied } from '../ownership/owners';
import type { Held } from '../removal/delete';
import type { RolloutHooks } from '../rollout';
import { pathsOf, put } from '../rollout/desired';
import type { Item, Survey } from '../rollout/survey';
import { until, untilGone, untilHealthy } from '../rollout/wait';
import type { Session } from '../session';
import { keyOf, refOf } from '../state/inventory';
import { drain, hold, release } from './drain';
import { writeFile } from './file';
import { stopsFirst } from './interruptions';
import { beside, returning, standInsOf } from './objects';

/** The field manager of `minReadySeconds` while a move lasts. */
const MOVE_MANAGER = `${MANAGER}-move`;

/** Whether the operator would make the object with this identity. */
export function makes({ made }: StandIn, key: string): boolean {
  return made.some((object) => keyOf(object) === key);
}

const isResource = ({ resource }: StandIn, owner: OwnerReference): boolean =>
  is(owner, resource) && owner.name === resource.name;

function entryOf(live: Live, manager: string, operation: string, fieldsV1: FieldSet): ManagedFields {
  return { manager, operation, apiVersion: live.apiVersion, fieldsType: 'FieldsV1', fieldsV1 };
}

/**
 * Keeps the old pods for a while after the new ones are ready. A pod can be ready before it has read its policies, and an
 * operator's pod that has no probe is ready before it listens.
 */
async function beginOverlap({ cluster, grace }: Session, standIn: StandIn): Promise<void> {
  await cluster.edit(
    beside(standIn, DEPLOYMENT, standIn.deployment),
    (live) =>
      dig(live, 'spec', 'minReadySeconds') || dig(live, 'spec', 'strategy', 'type') === 'Recreate'
        ? undefined
        : { spec: { minReadySeconds: Math.ceil(grace / 1000) } },
    MOVE_MANAGER,
  );
}

async function endOverlap({ cluster }: Session, standIn: StandIn): Promise<void> {
  await cluster.edit(beside(standIn, DEPLOYMENT, standIn.deployment), ({ metadata }) =>
    metadata.managedFields?.some(({ manager }) => manager === MOVE_MANAGER)
      ? { spec: { minReadySeconds: null } }
      : undefined,
  );
}

/**
 * Credits some fields to their true writer. Go programs that give no name all write as `manager`, so those fields can
 * share an entry with the operator's, and an adoption would remove them.
 */
function crediting(live: Live, foreign: readonly ForeignFields[]): ManagedFields[] {
  const entries = live.metadata.managedFields ?? [];
  const added = foreign.flatMap((fields) => {
    const owned = pathsOf([fields])
      .filter((path) => entries.some(({ manager, fieldsV1 }) => manager === 'manager' && below(fieldsV1, ...path)))
      .map((path) => path.map((key) => `f:${key}`))
      .reduce((set, path) => put(set, path, {}) as FieldSet, {});
    const known = entries.some(({ manager }) => manager === fields.manager);
    return known || Object.keys(owned).length === 0 ? [] : entryOf(live, fields.manager, 'Update', owned);
  });
  return [...entries, ...added];
}

/** Stops the operator, which would undo each write, and cuts the stack's objects loose from its resource. */
async function takeFromOperator(
  session: Session,
  standIn: StandIn,
  survey: Survey,
  pruned: readonly Held[],
): Promise<void> {
  const { cluster, progress } = session;
  const operators = pruned
    .map(({ live }) => live)
    .filter((live) => is(live, DEPLOYMENT) && live.metadata.name === standIn.operator.deployment);
  for (const live of operators) {
    await cluster.delete(live, 'Foreground');
    progress.done(`stopped ${displayName(live)}, whose job the controller takes over`);
  }
  await untilGone(session, operators);

  const { finalizer } = standIn;
  await cluster.edit(refOf(standIn.resource), ({ metadata: { finalizers = [] } }) =>
    finalizer && finalizers.includes(finalizer)
      ? { metadata: { finalizers: finalizers.filter((each) => each !== finalizer) } }
      : undefined,
  );
  for (const { manifest, foreign } of survey.items.filter(({ key }) => makes(standIn, key))) {
    await cluster.edit(manifest, (live) => {
      const { ownerReferences: owners = [] } = live.metadata;
      const others = owners.filter((owner) => !isResource(standIn, owner));
      if (others.length === owners.length) return undefined;
      return {
        metadata: { ownerReferences: others.length > 0 ? others : null, managedFields: crediting(live, foreign) },
      };
    });
  }
}

/** Deletes what the operator made and the stack has no use for. Its last pods have gone by now. A claim holds data. */
async function removeLeftovers({ cluster, progress }: Session, standIn: StandIn, { items }: Survey): Promise<void> {
  const planned = new Set(items.map(({ key }) => key));
  const unused = standIn.made.filter((object) => !planned.has(keyOf(object)) && !is(object, CLAIM));
  for (const live of (await cluster.getAll(unused.map(refOf))).values()) {
    const { ownerReferences = [], managedFields = [] } = live.metadata;
    const owned = ownerReferences.some((owner) => isResource(standIn, owner));
    // A namespaced resource cannot own a cluster-scoped object, so that is known by its writer.
    if (!owned && !managedFields.some(({ manager }) => manager === standIn.operator.name)) continue;
    await cluster.delete(live);
    progress.done(`deleted ${displayName(live)}, which ${standIn.operator.name} had made`);
  }
}

/**
 * Makes our fields the operator's, before it starts. Its first apply then removes those that it does not state, our
 * annotations among them, in the same write that sets its own.
 */
export async function cede(session: Session, survey: Survey, ceded: readonly Held[]): Promise<void> {
  for (const standIn of returning(session.plan, survey)) {
    const { name } = standIn.operator;
    const isTheirs = ({ manager, operation }: ManagedFields) => manager === name && operation === 'Apply';
    const objects = ceded.filter(({ entry }) => makes(standIn, keyOf(entry)));
    await release(session, standIn);
    if (objects.length > 0) await beginOverlap(session, standIn);
    for (const held of objects) {
      await session.cluster.edit(held.live, (live) => {
        const entries = live.metadata.managedFields ?? [];
        if (!entries.some(isOurs)) return undefined;
        const fields = union(entries.find(isTheirs)?.fieldsV1 ?? {}, ourFields(live));
        const rest = entries.filter((entry) => !isOurs(entry) && !isTheirs(entry));
        const managedFields = [entryOf(live, name, 'Apply', fields), ...rest];
        // Without its digest, a stack that turns back takes the object over again.
        return { metadata: { managedFields, annotations: { [DIGEST_ANNOTATION]: null } } };
      });
      session.progress.done(`handed ${displayName(held.live)} over to ${name}`);
    }
  }
}

/** The resource's status may still be the stand-in's, so it does not show that the operator has begun. */
async function untilOperated(session: Session, standIn: StandIn, ceded: readonly Held[]): Promise<void> {
  const { name } = standIn.operator;
  const objects = ceded.map(({ live }) => live).filter((live) => makes(standIn, identityOf(live)));
  await until(session, `The server keeps running. Read the log of ${name}, which has to take these over.`, async () =>
    [...(await session.cluster.getAll(objects)).values()]
      .filter((live) => annotation(live, INVENTORY_ANNOTATION))
      .map((live) => `${name} to take over ${displayName(live)}`),
  );
  await untilHealthy(session, [beside(standIn, DEPLOYMENT, standIn.deployment)]);
}

/** A command's hooks, with the steps of both moves. */
export function movingHooks(
  session: Session,
  { survey, pruned, ceded }: { survey: Survey; pruned: readonly Held[]; ceded: readonly Held[] },
  hooks: RolloutHooks = {},
): RolloutHooks {
  const { cluster, plan } = session;
  const taken = new Map<StandIn, Promise<void>>();
  const hasResource = (items: readonly Item[]) => (standIn: StandIn) =>
    items.some(({ key }) => key === keyOf(standIn.resource));
  return {
    ...hooks,
    async before(item) {
      const standIn = item.component?.standIn;
      if (standIn && makes(standIn, item.key)) {
        if (!taken.has(standIn)) taken.set(standIn, takeFromOperator(session, standIn, survey, pruned));
        await taken.get(standIn);
        if (is(item.manifest, DEPLOYMENT)) {
          // No pod may start, and so take traffic, before its file is there.
          await writeFile(cluster, standIn, await cluster.get(refOf(standIn.resource)));
          if (item.live && !isApplied(item.live) && !stopsFirst(standIn, item.live, survey)) {
            await beginOverlap(session, standIn);
            if (standIn.drainSeconds !== undefined) await hold(session, item.live);
          }
        }
      }
      return (await hooks.before?.(item)) ?? false;
    },
    async after(items) {
      for (const standIn of standInsOf(plan).filter(hasResource(items))) {
        await drain(session, standIn);
        await removeLeftovers(session, standIn, survey);
        await endOverlap(session, standIn);
      }
      for (const standIn of returning(plan, survey).filter(hasResource(items))) {
        await untilOperated(session, standIn, ceded);
        await endOverlap(session, standIn);
      }
      await hooks.after?.(items);
    },
  };
}
