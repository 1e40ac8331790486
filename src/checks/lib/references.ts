import { TARGETING } from '../../../imports/crds';
import type { FieldPath, Subject } from '../../core/check';
import { dig, type GroupKind } from '../../core/manifest';
import type { Inventory } from '../inventory';
import { isExternal } from './external';
import { type Fields, fields, namespaceOf, once, qualified, records, specOf, text } from './fields';
import { CRD, GATEWAY, gatewayApi, ROUTES, SERVICE, WEBHOOKS } from './kinds';

/** One object's mention of another. */
export interface Reference extends GroupKind {
  readonly from: Subject;
  readonly field: FieldPath;
  readonly name: string;
  /** Empty for a cluster-scoped kind, and where neither object states one. */
  readonly namespace: string;
  /** The reference as it is written, with its `sectionName` or `port`. */
  readonly written: Fields;
}

/** Reads a reference whose group, kind and namespace have defaults. One with no name is the schema's to refuse. */
export function reference(
  from: Subject,
  field: FieldPath,
  defaults: GroupKind,
  namespace = namespaceOf(from),
): Reference[] {
  const written = fields(dig(from.manifest, ...field));
  const name = text(written.name);
  if (!name) return [];
  const group = typeof written.group === 'string' ? written.group : defaults.group;
  const kind = text(written.kind) ?? defaults.kind;
  return [{ from, field, group, kind, name, namespace: text(written.namespace) ?? namespace, written }];
}

/** The references in the list at a path. */
export function referenceList(from: Subject, field: FieldPath, defaults: GroupKind): Reference[] {
  return records(dig(from.manifest, ...field)).flatMap((_item, index) => reference(from, [...field, index], defaults));
}

export const resolve = (input: Inventory, to: Reference): Subject | undefined => input.find(to, to.namespace, to.name);
export const isMissing = (input: Inventory, to: Reference): boolean =>
  !resolve(input, to) && !isExternal(input, to.from, to);
export const nameOf = ({ kind, namespace, name }: Reference): string => `${kind} ${qualified(namespace, name)}`;

/** A policy's target with the listener or rule that it names, if it names one. */
export function sectionNameOf(target: Reference): string {
  const section = text(target.written.sectionName);
  return section ? `${nameOf(target)} (${target.kind === 'Gateway' ? 'listener' : 'rule'} ${section})` : nameOf(target);
}

/** That a reference leads nowhere, and where an object of that name is. */
export function absence(input: Inventory, to: Reference): string {
  const [other] = input.named(to, to.name);
  const hint = other ? `; there is one in the namespace ${namespaceOf(other)}` : '';
  return `${nameOf(to)} is not in the ${input.plan ? 'stack' : 'input'}${hint}`;
}

export const DECLARE_REMEDY =
  'Correct the name or add the object. If it is made elsewhere, say so: with `fromName` or `declareExternal`, under ' +
  '`checks.external` in the stack file, or with the annotation `cdk8s-umbrella/external: Kind/name`.';

/** The `targetRef` of every object that has one. */
export const targets = once(
  (input: Inventory) =>
    new Map(
      TARGETING.flatMap(({ target, ...kind }) =>
        input.ofKind(kind).flatMap((from) => reference(from, ['spec', 'targetRef'], gatewayApi(target))),
      ).map((target) => [target.from, target]),
    ),
);

export const parentsOf = once((route: Subject) => referenceList(route, ['spec', 'parentRefs'], GATEWAY));
export const parents = (input: Inventory): Reference[] => input.ofKinds(ROUTES).flatMap((route) => parentsOf(route));

export const backends = once((input: Inventory) =>
  input
    .ofKinds(ROUTES)
    .flatMap((route) =>
      records(specOf(route).rules).flatMap((_rule, index) =>
        referenceList(route, ['spec', 'rules', index, 'backendRefs'], SERVICE),
      ),
    )
    .filter(({ group, kind }) => group === '' && kind === 'Service'),
);

/** The Services that the API server calls: for admission, for conversion, and for an aggregated API. */
export const webhookServices = once((input: Inventory) => [
  ...input
    .ofKinds(WEBHOOKS)
    .flatMap((from) =>
      records(from.manifest.webhooks).flatMap((_hook, index) =>
        reference(from, ['webhooks', index, 'clientConfig', 'service'], SERVICE),
      ),
    ),
  ...input
    .ofKind(CRD)
    .flatMap((from) => reference(from, ['spec', 'conversion', 'webhook', 'clientConfig', 'service'], SERVICE)),
  ...input
    .ofKind({ group: 'apiregistration.k8s.io', kind: 'APIService' })
    .flatMap((from) => reference(from, ['spec', 'service'], SERVICE)),
]);

/** The ports of the Services that operators make at run time, by namespace and name. */
export const operandServices = once(
  ({ plan }: Inventory) =>
    new Map(
      (plan?.components ?? [])
        .flatMap(({ operands = [] }) => operands)
        .flatMap(({ namespace, services = [] }) =>
          services.map(({ name, ports }) => [qualified(namespace, name), ports]),
        ),
    ),
);
