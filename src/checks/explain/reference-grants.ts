import type { RoutePath } from '../effective/model';
import type { Inventory } from '../inventory';
import { append, namespaceOf, once, records, specOf } from '../lib/fields';
import { gatewayApi, SECRET, SERVICE } from '../lib/kinds';
import { nameOf, type Reference, referenceList } from '../lib/references';

/** The names that may be referred to, with '' for all, by the kinds and namespaces on both sides. */
const grants = once((input: Inventory) => {
  const granted = new Map<string, string[]>();
  for (const grant of input.ofKind(gatewayApi('ReferenceGrant'))) {
    for (const from of records(specOf(grant).from)) {
      for (const to of records(specOf(grant).to)) {
        append(granted, [from.kind, from.namespace, to.kind, namespaceOf(grant)].join(' '), String(to.name ?? ''));
      }
    }
  }
  return granted;
});

function isGranted(input: Inventory, { from, kind, namespace, name }: Reference): boolean {
  if (!namespaceOf(from) || namespace === namespaceOf(from)) return true;
  const names = grants(input).get([from.manifest.kind, namespaceOf(from), kind, namespace].join(' '));
  return names?.some((each) => each === '' || each === name) ?? false;
}

/**
 * What comes of a path's references to other namespaces that no ReferenceGrant in the input allows. A grant has no
 * say in whether a route attaches, or in which policies it gets.
 */
export function ungrantedReferences(input: Inventory, { route, rule, gateway, listener }: RoutePath): string[] {
  const ungranted = (references: readonly Reference[], result: string): string[] =>
    references.flatMap((to) =>
      isGranted(input, to) ? [] : `no ReferenceGrant in the input allows ${nameOf(to)}, ${result}`,
    );
  const index = gateway ? records(specOf(gateway).listeners).indexOf(listener) : -1;
  const certificates = gateway
    ? referenceList(gateway, ['spec', 'listeners', index, 'tls', 'certificateRefs'], SECRET)
    : [];
  return [
    ...ungranted(
      referenceList(route, ['spec', 'rules', rule, 'backendRefs'], SERVICE),
      'and without one its requests get 500',
    ),
    ...ungranted(certificates, 'and without one the listener does not start'),
  ];
}
