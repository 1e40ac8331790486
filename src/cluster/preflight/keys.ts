import { isExternal } from '../../checks/lib/external';
import { dig, displayName, identityOf, type Manifest } from '../../core/manifest';
import { gatewayOf, secretsMadeBy, servingCertificate } from '../../core/secret-makers';
import { ADDON_STEPS } from '../../core/stages';
import { groupBy, inParallel, some } from '../collections';
import { is, NAMESPACE, ref, SECRET } from '../objects';
import { isApplied } from '../ownership/owners';
import { secretUses, tlsFault } from '../secrets';
import type { Session } from '../session';
import { isAddonJob } from '../rollout/jobs';
import type { Item, Survey } from '../rollout/survey';
import { finding, type PreflightFinding, type PreflightCheck } from './check';

/** The Secrets that objects of the stack are, or have a controller write. */
async function provided({ cluster }: Session, { items }: Survey, makers: readonly Item[]): Promise<Set<string>> {
  const find = async (object: Manifest | undefined): Promise<Manifest | undefined> =>
    object && (items.find(({ key }) => key === identityOf(object))?.manifest ?? cluster.get(object));
  const made = await Promise.all(
    makers.map(async ({ manifest }) => secretsMadeBy(manifest, await find(gatewayOf(manifest)))),
  );
  return new Set(made.flat().map(identityOf));
}

/** Whether the user has said that a Secret is made elsewhere. */
function isDeclared({ plan }: Session, { source }: Item, { metadata }: Manifest): boolean {
  return isExternal({ plan }, source, { kind: SECRET.kind, name: metadata.name, namespace: metadata.namespace });
}

/** Every OpenShift serves this, and MicroShift too. */
const OPENSHIFT_KIND = { apiVersion: 'security.openshift.io/v1', kind: 'SecurityContextConstraints' };

export const serviceCa: PreflightCheck = {
  id: 'service-ca',
  async run({ cluster, plan }, { items }) {
    const asking = items.flatMap((item) => servingCertificate(item.manifest).map((secret) => ({ item, secret })));
    if (asking.length === 0 || plan.options.openshift || (await cluster.served(OPENSHIFT_KIND))) return [];
    const live = await cluster.getAll(asking.map(({ secret }) => secret));
    return asking
      .filter(({ secret }) => !live.has(identityOf(secret)))
      .map(({ item, secret }) =>
        finding(
          'warning',
          item,
          `asks OpenShift's service-ca for ${displayName(secret)}, and this cluster is not OpenShift`,
          'Create the Secret yourself, or have cert-manager issue it.',
        ),
      );
  },
};

export const secrets: PreflightCheck = {
  id: 'secret',
  async run(session, survey) {
    const [{ cluster }, { items, namespaces }] = [session, survey];
    const coming = await provided(session, survey, items);
    // A Job may make the Secret that its add-on mounts, and nothing in a manifest shows that.
    const jobs = items.filter(({ source }) => isAddonJob(source) && (source.addon?.step ?? '') <= ADDON_STEPS.main);
    const preparing = new Set(jobs.filter(({ done }) => !done).map(({ component }) => component));
    const uses = items
      .flatMap((item) =>
        secretUses(item.manifest, Boolean(item.component && !item.component.addon)).map((use) => ({
          ...use,
          item,
          secret: ref(SECRET, use.name, use.namespace ?? item.manifest.metadata.namespace),
        })),
      )
      .filter(({ item, blocking }) => !(blocking && preparing.has(item.component)))
      .filter(({ secret }) => secret.metadata.namespace && !coming.has(identityOf(secret)));
    const groups = [...groupBy(uses, ({ secret }) => identityOf(secret)).values()];
    const findings = await inParallel(groups, cluster.concurrency, async (group): Promise<PreflightFinding[]> => {
      const { item, secret, blocking } = group.find((use) => use.blocking) ?? (group[0] as (typeof uses)[number]);
      const { name, namespace = '' } = secret.metadata;
      const live = await cluster.get(secret);
      const severity = blocking ? 'error' : 'warning';
      // A tenant can supply its Secrets only once the stack has made its namespace.
      if (!live && item.source.tenant && !namespaces.has(namespace)) {
        return [
          finding(
            'warning',
            item,
            `needs ${displayName(secret)}, in a namespace that this run creates`,
            'Create it once the namespace is there. The rollout waits for it.',
          ),
        ];
      }
      if (!live && isDeclared(session, item, secret)) {
        const message = `needs ${displayName(secret)}, which is declared to be made elsewhere and is not there yet`;
        return [finding('warning', item, message, 'Make sure that it comes. The rollout waits for it.')];
      }
      const job = blocking && !live && jobs.find(({ component }) => component === item.component);
      if (job) {
        const remedy = `Create it. If ${displayName(job.manifest)} makes it, delete that Job and this workload, and apply runs both again.`;
        return [finding('warning', item, `needs ${displayName(secret)}, which does not exist`, remedy)];
      }
      if (!live) {
        const remedy = namespaces.has(namespace)
          ? 'Create it. If an operator will make it, declare it under checks.external.'
          : `Create the namespace ${namespace} and the Secret first.`;
        return [finding(severity, item, `needs ${displayName(secret)}, which does not exist`, remedy)];
      }
      const absent = [...new Set(group.flatMap(({ keys }) => keys))].filter(
        (key) => dig(live, 'data', key) === undefined,
      );
      if (absent.length > 0)
        return [finding(severity, item, `needs the key ${absent.join(', ')} in ${displayName(secret)}`, 'Add it.')];
      const curve = item.component?.signingKeys?.find((key) => key.secret === name)?.curve;
      const isTls =
        curve ||
        (dig(live, 'data', 'tls.crt') !== undefined &&
          group.some(({ keys }) => keys.length === 0 || keys.includes('tls.crt')));
      const fault = isTls && tlsFault(live, cluster.transport.now(), curve);
      return fault
        ? [finding(severity, item, `cannot use ${displayName(secret)}: ${fault}`, 'Issue a new certificate into it.')]
        : [];
    });
    return findings.flat();
  },
};

export const leftoverKeys: PreflightCheck = {
  id: 'leftover-keys',
  async run(session, survey) {
    const [{ cluster }, { items, dropped, namespaces }] = [session, survey];
    const tenants = groupBy(
      items.filter(({ source }) => source.tenant),
      ({ source }) => source.tenant as string,
    );
    const arriving = [...tenants].filter(
      ([name, own]) => namespaces.has(name) && !own.some(({ live }) => live && !is(live, NAMESPACE) && isApplied(live)),
    );
    const departed = dropped
      .filter((entry) => entry.tenant && is(entry, NAMESPACE))
      .map(({ name }) => [name, undefined] as const);
    const findings = await inParallel([...arriving, ...departed], cluster.concurrency, async ([namespace, own]) => {
      const all = await cluster.list(SECRET, { namespace });
      // What a new tenant refers to was put there for it. What it would have issued, it would inherit.
      const issued = await provided(session, survey, own ?? []);
      const held = all.filter((live) =>
        own ? issued.has(identityOf(live)) : !/service-account-token|dockercfg/.test(String(live.type)),
      );
      if (held.length === 0) return [];
      const names = some(held.map(({ metadata }) => metadata.name));
      return own
        ? finding(
            'warning',
            `Namespace ${namespace}`,
            `still holds an earlier tenant's keys, which the new one would inherit: ${names}`,
            'Unless the same tenant is coming back, delete the namespace first.',
          )
        : finding(
            'warning',
            `Namespace ${namespace}`,
            `is of a tenant that has left the stack, and still holds its keys: ${names}`,
            `When they are no longer needed, run: kubectl delete namespace ${namespace}`,
          );
    });
    return findings.flat();
  },
};
