import { GATEWAY_OPERATOR } from '../../apis/gateway-controllers';
import { exemption } from '../../checks/exemptions';
import { Inventory } from '../../checks/inventory';
import {
  guardedGateways,
  knownControllers,
  PROVIDERS,
  remedyForSkipped,
  SKIPPED_GATEWAY,
  TRAFFIC_POLICIES,
} from '../../checks/lib/gateway-controllers';
import { GATEWAY, GATEWAY_CLASS, ROUTES } from '../../checks/lib/kinds';
import { displayName, type GroupKind, identityOf, type Manifest } from '../../core/manifest';
import type { Cluster } from '../client/cluster';
import { some } from '../collections';
import { DEPLOYMENT, is, listAt, type Live, textAt } from '../objects';
import { containersOf, environmentOf } from '../ownership/environment';
import type { Survey } from '../rollout/survey';
import { keyOf } from '../state/inventory';
import { finding, type PreflightCheck } from './check';
import { environmentAfter, predecessorOf } from './safeguards';

const ATTACHED = [GATEWAY, ...ROUTES, ...TRAFFIC_POLICIES];

function configuresGateways(workload: Manifest): boolean {
  return (
    is(workload, DEPLOYMENT) &&
    containersOf(workload).some((each) => listAt(each, 'env').some(({ name }) => name === GATEWAY_OPERATOR.variable))
  );
}

/** The objects of some kinds as they will be after the rollout: the stack's, and those in the cluster that stay. */
async function afterRollout(cluster: Cluster, { items, dropped }: Survey, kinds: readonly GroupKind[]) {
  const replaced = new Set([...items.map(({ key }) => key), ...dropped.filter(({ kept }) => !kept).map(keyOf)]);
  // A kind that has no v1 is listed at a version that it has.
  const lives = await Promise.all(kinds.map(({ group, kind }) => cluster.list({ apiVersion: `${group}/v1`, kind })));
  return [
    ...items
      .filter(({ manifest }) => is(manifest, ...kinds))
      .map(({ manifest, source: { location } }) => ({ manifest, location })),
    ...lives
      .flat()
      .filter((live) => !replaced.has(identityOf(live)))
      .map((manifest) => ({ manifest, location: {} })),
  ];
}

/** The check of the same id, with the classes, gateways and policies that only the cluster knows of. */
export const skippedGateway: PreflightCheck = {
  id: SKIPPED_GATEWAY,
  async run(session, survey) {
    const { cluster, plan } = session;
    const operator = survey.items.find(({ manifest }) => configuresGateways(manifest));
    if (!operator && !survey.items.some(({ manifest }) => is(manifest, ...ATTACHED))) return [];
    const classes = await afterRollout(cluster, survey, [GATEWAY_CLASS]);
    const stock = knownControllers(() => undefined);
    if (classes.every(({ manifest }) => stock.has(textAt(manifest, 'spec', 'controllerName') ?? ''))) return [];

    const running: Live | undefined = operator
      ? await predecessorOf(session, survey, operator)
      : (await cluster.list(DEPLOYMENT, { labelSelector: GATEWAY_OPERATOR.labelSelector })).find(configuresGateways);
    const before = running && (await environmentOf(cluster, containersOf(running), running.metadata.namespace));
    const after = operator ? await environmentAfter(session, survey, operator) : before;
    const seenWhole =
      after && PROVIDERS.every(({ variable }) => !after.has(variable) || after.get(variable) !== undefined);
    const [knownBefore, knownAfter] = [before, after].map((env) => knownControllers((name) => env?.get(name)));

    const planned = new Set(survey.items.map(({ manifest }) => manifest));
    const input = new Inventory([...classes, ...(await afterRollout(cluster, survey, ATTACHED))]);
    return guardedGateways(input).flatMap(({ gateway, policies, controller, inferred }) => {
      if (inferred || knownAfter?.has(controller) || exemption(gateway, SKIPPED_GATEWAY, plan)) return [];
      const ours = policies.some(({ manifest }) => planned.has(manifest));
      if (!ours && !operator && !planned.has(gateway.manifest)) return [];
      const enforcedNow = knownBefore?.has(controller);
      const names = some(
        policies.map(({ manifest }) => displayName(manifest)),
        3,
      );
      return finding(
        // Someone else's gateway that was never configured is no reason to hold up this stack.
        seenWhole && (ours || enforcedNow) ? 'error' : 'warning',
        displayName(gateway.manifest),
        `its controller is ${controller}, which the operator ${seenWhole ? 'will' : 'may'} skip, so it would ${enforcedNow ? 'stop enforcing' : 'not enforce'} ${names}`,
        remedyForSkipped(controller, operator?.component),
      );
    });
  },
};
