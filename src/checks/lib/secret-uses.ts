import type { FieldPath, Subject } from '../../core/check';
import type { Inventory } from '../inventory';
import { fields, namespaceOf, text, walk } from './fields';
import { GATEWAY, KUADRANT } from './kinds';
import { distinctPods } from './workloads';

/** A place where an object names a Secret. */
export interface SecretUse {
  readonly from: Subject;
  readonly field: FieldPath;
  readonly name: string;
  /** Where it is read from. */
  readonly namespace: string;
}

/** Fields that hold `{ name }`, or a list of those. */
const REFERENCE =
  /([sS]ecretRef|^(secretKey|credentials?|provider|additionalHeaders|caCertBundle)Ref|^(provider|signingKey|certificate)Refs|^imagePullSecrets|^secret)$/;

/** Where Kuadrant writes its AuthConfigs, and so where Authorino reads an AuthPolicy's Secrets. */
export function kuadrantNamespace(input: Inventory): string {
  const [kuadrant] = input.ofKind(KUADRANT);
  return kuadrant ? namespaceOf(kuadrant) : (input.plan?.namespace ?? 'kuadrant-system');
}

/** Every Secret that a pod, a Gateway, or a resource of Kuadrant or Trustee names. */
export function secretUses(input: Inventory, isWanted: (user: Subject) => boolean = () => true): SecretUse[] {
  const uses: SecretUse[] = [];
  const search = (from: Subject, value: unknown, start: FieldPath, home: string): void => {
    if (!isWanted(from)) return;
    walk(value, [...start], (key, child, path) => {
      const holder = String(typeof key === 'number' ? path.at(-2) : key);
      const { name, namespace, kind = 'Secret' } = fields(child);
      if (text(child) && /[sS]ecretName$/.test(holder))
        uses.push({ from, field: [...path], name: child as string, namespace: home });
      if (text(name) && kind === 'Secret' && REFERENCE.test(holder)) {
        uses.push({ from, field: [...path], name: name as string, namespace: text(namespace) ?? home });
      }
      return key !== 'value';
    });
  };

  for (const { subject, spec, path, namespace } of distinctPods(input))
    search(subject, spec, [...path, 'spec'], namespace);
  for (const [{ group, kind }, subjects] of input.kinds()) {
    if (!/(^|\.)kuadrant\.io$|^confidentialcontainers\.org$/.test(group) && subjects !== input.ofKind(GATEWAY))
      continue;
    const home = kind === 'AuthPolicy' ? kuadrantNamespace(input) : undefined;
    for (const subject of subjects) search(subject, subject.manifest.spec, ['spec'], home ?? namespaceOf(subject));
  }
  return uses;
}
