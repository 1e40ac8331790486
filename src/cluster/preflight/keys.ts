import { dig, displayName, identityOf } from '../../core/manifest';
import { groupBy, inParallel, some } from '../collections';
import { CERTIFICATE, is, NAMESPACE, ref, SECRET, textAt } from '../objects';
import { isApplied } from '../ownership/owners';
import { secretUses, tlsFault } from '../secrets';
import type { Item } from '../rollout/survey';
import { finding, type PreflightFinding, type PreflightCheck } from './check';

/** The Secret that an object of the stack is, or has cert-manager write. */
function provides({ manifest }: Item): string[] {
  const name = is(manifest, CERTIFICATE)
    ? textAt(manifest, 'spec', 'secretName')
    : is(manifest, SECRET)
      ? manifest.metadata.name
      : undefined;
  return name ? [identityOf(ref(SECRET, name, manifest.metadata.namespace))] : [];
}

export const secrets: PreflightCheck = {
  id: 'secret',
  async run({ cluster }, { items, namespaces }) {
    const provided = new Set(items.flatMap(provides));
    const uses = items
      .flatMap((item) =>
        secretUses(item.manifest, Boolean(item.component)).map((use) => ({
          ...use,
          item,
          secret: ref(SECRET, use.name, use.namespace ?? item.manifest.metadata.namespace),
        })),
      )
      .filter(({ secret }) => secret.metadata.namespace && !provided.has(identityOf(secret)));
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
      if (!live) {
        const remedy = namespaces.has(namespace)
          ? 'Create it.'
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
  async run({ cluster }, { items, dropped, namespaces }) {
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
      const issued = new Set(own?.flatMap(provides));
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
