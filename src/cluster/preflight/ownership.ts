import { isDeepStrictEqual } from 'node:util';
import { count } from '../../core/count';
import { dig, displayName } from '../../core/manifest';
import { groupBy, some } from '../collections';
import { isWorkload } from '../rollout/health';
import { CRD, DEPLOYMENT, is, label, type Live, NAMESPACE, SERVICE_ACCOUNT } from '../objects';
import { hasTakenOver } from '../ownership/control-plane';
import { isOlmOwner, ownerOf } from '../ownership/owners';
import { type Session, takesFromOthers } from '../session';
import { makes } from '../stand-in/moves';
import { keyOf } from '../state/inventory';
import type { Item, Survey } from '../rollout/survey';
import { finding, type PreflightFinding, type PreflightCheck } from './check';
import { governorOf } from './crds';

const MIGRATE = 'Take it over with umbrella migrate.';

export function isOperator({ manifest, component }: Item): boolean {
  return (
    Boolean(component?.olmPackage) &&
    is(manifest, DEPLOYMENT) &&
    label(manifest, 'app.kubernetes.io/component') === 'controller'
  );
}

/** The stack's operators that already run in other namespaces, known by upstream's Deployment names. */
export async function operatorsElsewhere({ cluster }: Session, { items }: Survey): Promise<Map<Item, Live[]>> {
  const found = new Map<Item, Live[]>();
  for (const item of items.filter(isOperator)) {
    const { name, namespace } = item.manifest.metadata;
    const others = await cluster.list(DEPLOYMENT, {
      fieldSelector: `metadata.name=${name},metadata.namespace!=${namespace}`,
    });
    if (others.length > 0) found.set(item, others);
  }
  return found;
}

export function selectorDiffers({ manifest, live }: Item): boolean {
  return (
    Boolean(live) &&
    isWorkload(manifest) &&
    !isDeepStrictEqual(dig(live, 'spec', 'selector'), dig(manifest, 'spec', 'selector'))
  );
}

/** Kubernetes makes one in every namespace, so it is no sign of another install. */
const isStockAccount = (live: Live, inventory: string): boolean =>
  is(live, SERVICE_ACCOUNT) && live.metadata.name === 'default' && ownerOf(live, inventory).type === 'unknown';

/** Whether an operator made the object from a resource of this stack's, before a stand-in took its place. */
function wasOperated({ key, live, component }: Item, items: readonly Item[], inventory: string): boolean {
  const standIn = component?.standIn;
  if (!live || !standIn || !makes(standIn, key) || ownerOf(live, inventory).type !== 'unknown') return false;
  const resource = items.find((each) => each.key === keyOf(standIn.resource))?.live;
  return resource !== undefined && ownerOf(resource, inventory).type === 'ours';
}

/** The other way out for CRDs that are there already. A component that lacks one of its own would then be refused. */
function leavingCrds(existing: readonly Item[], all: readonly Item[]): string {
  const components = new Set(existing.map(governorOf));
  if (components.has(undefined) || all.some((item) => !item.live && components.has(governorOf(item)))) return '';
  const names = [...components].map((component) => component?.name).join(', ');
  return ` To leave the CRDs where they are, set crds.enabled to false in the options of ${names}.`;
}

export const ownership: PreflightCheck = {
  id: 'ownership',
  run(session, { items, inventory, others }, mode) {
    const existing = items.flatMap((item) =>
      // We only add settings to what the stack's own operator deploys.
      item.live &&
      !is(item.live, NAMESPACE) &&
      !hasTakenOver(session.plan, item.live) &&
      !wasOperated(item, items, inventory.name) &&
      !isStockAccount(item.live, inventory.name)
        ? { item, live: item.live, owner: ownerOf(item.live, inventory.name) }
        : [],
    );
    const findings: PreflightFinding[] = [];
    const groups = groupBy(existing, ({ item, live, owner }) =>
      JSON.stringify([owner, is(live, CRD), Boolean(item.component), Boolean(item.component?.addon)]),
    );
    for (const group of groups.values()) {
      const { item, live, owner } = group[0] as (typeof existing)[number];
      // `foreignAddon` reports these, with other remedies.
      if (owner.type === 'ours' || (item.component?.addon && owner.type !== 'stack')) continue;
      const names = some(
        group.map((each) => (is(live, CRD) ? each.live.metadata.name : displayName(each.live))),
        3,
      );
      const what = `${count(group.length, is(live, CRD) ? 'CRD' : 'object')} (${names}) ${group.length === 1 ? 'belongs' : 'belong'} to`;
      if (owner.type === 'reconciler') {
        const remedy =
          'It would undo our changes, and prune what we adopt. Remove it without deleting its objects, then remove its tracking labels and annotations from them.';
        findings.push(finding('error', undefined, `${what} ${owner.name}`, remedy));
      } else if (owner.type === 'stack') {
        if (!others.some(({ name }) => name === owner.name)) continue;
        const remedy = `If this is that stack, add --inventory ${owner.name}. To move them here, name this stack with --inventory.`;
        findings.push(
          takesFromOthers(session)
            ? finding(
                'warning',
                undefined,
                `${what} the stack ${owner.name}, and will move to this one`,
                'Take them out of that stack too.',
              )
            : finding('error', undefined, `${what} the stack ${owner.name}`, remedy),
        );
      } else if (mode === 'migrate') continue;
      else if (owner.type === 'unknown' && !item.component && !is(live, CRD)) {
        findings.push(
          finding(
            'warning',
            undefined,
            `${what} no stack yet`,
            'They become part of this one, and are pruned if they leave it.',
          ),
        );
      } else {
        const remedy =
          MIGRATE +
          leavingCrds(
            group.map((each) => each.item),
            items,
          );
        findings.push(
          finding(
            'error',
            undefined,
            `${what} ${owner.type === 'unknown' ? 'a standalone install' : owner.name}`,
            remedy,
          ),
        );
      }
    }

    const planned = new Set(existing.map(({ live }) => live.metadata.uid));
    for (const { item, live } of existing) {
      const controller = live.metadata.ownerReferences?.find(
        (owner) => owner.controller && !isOlmOwner(owner) && !planned.has(owner.uid),
      );
      // An operator claims its own resources. Anything else that has a controller would be overwritten, or collected.
      const { operands = [], standIn } = item.component ?? {};
      if (!controller || is(live, ...operands.map(({ owner }) => owner), ...(standIn ? [standIn.resource] : [])))
        continue;
      const owner = `${controller.kind} ${controller.name}`;
      findings.push(
        finding(
          'error',
          item,
          `is made from ${owner}, and would be deleted with it`,
          `Remove ${owner} first, or give ours another name.`,
        ),
      );
    }
    return findings;
  },
};

export const secondOperator: PreflightCheck = {
  id: 'second-operator',
  async run(session, survey, mode) {
    return [...(await operatorsElsewhere(session, survey)).values()].flat().flatMap((live) => {
      const owner = ownerOf(live, survey.inventory.name);
      const movable = owner.type !== 'reconciler' && owner.type !== 'stack';
      if (movable && mode === 'migrate') return [];
      const message = 'already serves the whole cluster, and leader election does not span namespaces';
      return finding(
        'error',
        displayName(live),
        message,
        movable ? MIGRATE : `Remove it from ${owner.name} first, or switch this stack's off.`,
      );
    });
  },
};

export const immutableSelector: PreflightCheck = {
  id: 'immutable-selector',
  run: (_session, { items }, mode) =>
    items
      .filter((item) => selectorDiffers(item) && !item.live?.metadata.deletionTimestamp)
      .filter(({ manifest }) => mode === 'apply' || !is(manifest, DEPLOYMENT))
      .map((item) => ({
        ...finding(
          'error',
          item,
          `is ${JSON.stringify(dig(item.live, 'spec', 'selector'))} in the cluster, and is immutable`,
          is(item.manifest, DEPLOYMENT)
            ? 'umbrella migrate recreates the Deployment while its pods keep running.'
            : 'Keep the selector, or rename the workload.',
        ),
        field: 'spec.selector',
      })),
};
