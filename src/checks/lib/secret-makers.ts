import type { Subject } from '../../core/check';
import { dig, groupOf } from '../../core/manifest';
import { gatewayOf, isSecretMaker, secretsMadeBy } from '../../core/secret-makers';
import type { Inventory } from '../inventory';
import { once } from './fields';
import { GATEWAY } from './kinds';
import { type SecretUse, secretUses } from './secret-uses';
import { operandPods, writtenPods } from './workloads';

/** The kinds that make a Secret on the side. */
const SIDE_MAKERS = ['Service', 'Gateway', 'TLSPolicy'];

const makers = once((input: Inventory) => {
  const found = new Map<string, Subject>();
  for (const subject of input.objects) {
    if (!SIDE_MAKERS.includes(subject.manifest.kind) && !isSecretMaker(subject.manifest)) continue;
    const target = gatewayOf(subject.manifest)?.metadata;
    const gateway = target && input.find(GATEWAY, target.namespace, target.name);
    for (const { metadata } of secretsMadeBy(subject.manifest, gateway?.manifest)) {
      const key = `${metadata.namespace ?? ''}/${metadata.name}`;
      if (!found.has(key)) found.set(key, subject);
    }
  }
  return found;
});

/** Every object that `makerOf` can give. */
export const knownMakers = (input: Inventory): Subject[] => [...makers(input).values()];

/** The first object in the input that is a Secret, or that is known to have a controller write it. */
export function makerOf(input: Inventory, namespace: string | undefined, name: string): Subject | undefined {
  return makers(input).get(`${namespace ?? ''}/${name}`) ?? makers(input).get(`/${name}`);
}

/** The objects that tell a maker's operator where to get Secrets, such as a VaultAuth or a SecretStore. */
export function settingsOf(input: Inventory, { manifest }: Subject): Subject[] {
  return [...input.kinds()]
    .filter(
      ([{ group, kind }]) => group === groupOf(manifest.apiVersion) && /(Auth(Global)?|Connection|Store)$/.test(kind),
    )
    .flatMap(([, subjects]) => subjects);
}

/** The Secrets that a workload is not healthy without, and those of a resource that an operator turns into one. */
export function awaitedSecrets(input: Inventory, isWanted?: (user: Subject) => boolean): SecretUse[] {
  const waiters = new Set([...writtenPods(input), ...operandPods(input)].map(({ subject }) => subject));
  const isOptional = ({ from, field }: SecretUse): boolean =>
    [field, field.slice(0, -1)].some((holder) => dig(from.manifest, ...holder, 'optional') === true);
  // A CronJob is healthy before any pod of it has run.
  return secretUses(input, isWanted).filter(
    (use) => waiters.has(use.from) && use.from.manifest.kind !== 'CronJob' && !isOptional(use),
  );
}
