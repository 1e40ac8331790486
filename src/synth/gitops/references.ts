import { type Fields, fields, records, text } from '../../checks/lib/fields';
import { groupOf, type Manifest } from '../../core/manifest';

/** A pointer from one object to another, by name. */
export interface Reference {
  readonly verb: 'targets' | 'attaches to' | 'routes to' | 'scales';
  readonly group: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

const GATEWAY_API = 'gateway.networking.k8s.io';

/** What a policy, route or autoscaler points at. */
export function referencesOf({ apiVersion, metadata, spec: written }: Manifest): Reference[] {
  const spec = fields(written);
  const to =
    (verb: Reference['verb'], group: string, kind = '') =>
    (ref: Fields): Reference => ({
      verb,
      group: typeof ref.group === 'string' ? ref.group : text(ref.apiVersion) ? groupOf(String(ref.apiVersion)) : group,
      kind: text(ref.kind) ?? kind,
      namespace: text(ref.namespace) ?? metadata.namespace ?? '',
      name: text(ref.name) ?? '',
    });
  const ofRoute = () => [
    ...records(spec.parentRefs).map(to('attaches to', GATEWAY_API, 'Gateway')),
    ...records(spec.rules).flatMap((rule) => records(rule.backendRefs).map(to('routes to', '', 'Service'))),
  ];
  return [
    ...[fields(spec.targetRef), ...records(spec.targetRefs)].map(to('targets', GATEWAY_API, 'Gateway')),
    to('scales', 'apps')(fields(spec.scaleTargetRef)),
    ...(groupOf(apiVersion) === GATEWAY_API ? ofRoute() : []),
  ].filter(({ kind, name }) => kind && name);
}
