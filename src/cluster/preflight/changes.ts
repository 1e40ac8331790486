import { displayName } from '../../core/manifest';
import { inParallel } from '../collections';
import { typeOf } from '../removal/crds';
import { tryOut } from '../rollout/desired';
import { BINDINGS, CLAIM, CRD, is, ROLES } from '../objects';
import { describeAddition, findAdditions } from '../ownership/additions';
import { isApplied } from '../ownership/owners';
import { changes } from '../rollout/survey';
import { refused } from '../client/transport';
import { selectorDiffers } from './ownership';
import { finding, type PreflightFinding, type PreflightCheck } from './check';

/** An operator deletes the claim that it made once its resource no longer asks for one. */
export const claimLoss: PreflightCheck = {
  id: 'volume-claim',
  async run({ cluster }, { items }) {
    const findings: PreflightFinding[] = [];
    for (const item of items) {
      const { live, component } = item;
      const operand = component?.operands?.find(({ owner }) => is(item.manifest, owner));
      // A takeover leaves the resource's storage as it is.
      if (!operand || operand.claim || !changes(item) || (live && !isApplied(live))) continue;
      for (const claim of await cluster.list(CLAIM, { namespace: operand.namespace })) {
        if (claim.metadata.name !== operand.name) continue;
        const message = `the stack asks for no disk, and once the resource has none its operator deletes ${displayName(claim)}`;
        findings.push(finding('warning', item, message, 'State the disk storage in the stack to keep the data.'));
      }
    }
    return findings;
  },
};

export const addedFields: PreflightCheck = {
  id: 'added-fields',
  run: async (session, survey) =>
    (await findAdditions(session, survey)).map((addition) =>
      finding(
        'warning',
        addition.item,
        `holds more in the cluster than in the stack: ${describeAddition(addition)}`,
        'See it with umbrella diff. Copy it into the stack, or remove it with umbrella apply --remove-additions.',
      ),
    ),
};

/** Whatever else the API server or an admission policy would refuse, as far as it can be asked before the rollout. */
export const dryRun: PreflightCheck = {
  id: 'refused',
  async run({ cluster }, { items, namespaces }) {
    const changingTypes = items
      .filter((item) => is(item.manifest, CRD) && changes(item))
      .map(({ manifest }) => typeOf(manifest));
    const askable = items.filter((item) => {
      const { manifest, live } = item;
      const { namespace } = manifest.metadata;
      const ready = (!namespace || namespaces.has(namespace)) && !is(manifest, CRD, ...changingTypes);
      return changes(item) && ready && !item.noDryRun && !selectorDiffers(item) && !live?.metadata.deletionTimestamp;
    });
    const answers = await inParallel(askable, cluster.concurrency, async (item) => {
      try {
        await tryOut(cluster, item.manifest, item.live);
        return [];
      } catch (error) {
        if (!refused(error, 400, 403, 404, 422)) throw error;
        // These can come from something that the rollout creates first: a role, a quota, a ServiceAccount.
        const premature =
          error.status === 404 ||
          (error.status === 403 && !is(item.manifest, ...ROLES, ...BINDINGS) && !/denied/.test(error.reason));
        return premature
          ? []
          : [
              finding(
                'error',
                item,
                `the API server would refuse it: ${error.reason}`,
                'Change the stack, or what refuses it. Nothing is deleted to get past a refusal.',
              ),
            ];
      }
    });
    return answers.flat();
  },
};
