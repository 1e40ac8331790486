import type { FieldPath, Subject } from '../../core/check';
import { dig, groupOf, isRecord } from '../../core/manifest';
import { fields, items, records } from '../lib/fields';
import { BUDGET, NETWORK_POLICY, SERVICE } from '../lib/kinds';
import { isQualifiedName } from '../lib/names';
import { hasMapSelector, selectorField, writtenPods } from '../lib/workloads';
import type { BuiltInCheck } from '../built-in-check';
import { type Fault, quote } from '../schema/fault';
import { labelFaults } from '../schema/metadata';

function mapFaults(labels: unknown, field: FieldPath, faults: Fault[]): void {
  if (!isRecord(labels)) faults.push({ field, message: `must be a mapping of labels, not ${quote(labels)}` });
  else if (isRecord(labels.matchLabels) || Array.isArray(labels.matchExpressions)) {
    faults.push({ field, message: 'takes labels alone', remedy: 'Write the labels here, with no matchLabels.' });
  } else labelFaults(labels, field, faults);
}

function selectorFaults(selector: unknown, field: FieldPath, faults: Fault[]): void {
  const add = (path: FieldPath, message: string, remedy?: string): void =>
    void faults.push({ field: [...field, ...path], message, remedy });
  if (!isRecord(selector)) return add([], `must be a mapping, not ${quote(selector)}`);
  for (const key in selector) {
    if (key !== 'matchLabels' && key !== 'matchExpressions')
      add([key], 'unknown field', 'Put labels under matchLabels, and conditions under matchExpressions.');
  }
  const { matchLabels, matchExpressions } = selector;
  if (matchLabels != null) mapFaults(matchLabels, [...field, 'matchLabels'], faults);
  if (matchExpressions != null && !Array.isArray(matchExpressions)) add(['matchExpressions'], 'must be a list');
  records(matchExpressions).forEach(({ key, operator, values }, index) => {
    const at = (name: string): FieldPath => ['matchExpressions', index, name];
    if (typeof key !== 'string' || !isQualifiedName(key)) add(at('key'), 'must be the key of a label');
    if (operator === 'In' || operator === 'NotIn') {
      if (items(values).length === 0 || items(values).some((value) => typeof (value ?? '') !== 'string'))
        add(at('values'), `must list one or more strings for ${operator}`);
    } else if (operator !== 'Exists' && operator !== 'DoesNotExist') {
      add(at('operator'), 'must be In, NotIn, Exists or DoesNotExist');
    } else if (items(values).length > 0) add(at('values'), `must be empty for ${operator}`);
  });
}

export const invalidSelector: BuiltInCheck = {
  id: 'invalid-selector',
  severity: 'error',
  summary: 'The selector of a Service, workload, disruption budget or network policy is malformed, or is missing.',
  reason: 'The API server refuses the object, or drops what it does not know and selects every pod.',
  remedy: 'Correct the selector.',
  run(input, report) {
    const faults: Fault[] = [];
    const look = (subject: Subject, field: FieldPath, check: typeof mapFaults): void => {
      const selector = dig(subject.manifest, ...field);
      if (selector != null) check(selector, field, faults);
      if (faults.length > 0) for (const fault of faults.splice(0)) report(subject, fault);
    };
    for (const service of input.ofKind(SERVICE)) look(service, ['spec', 'selector'], mapFaults);
    for (const budget of input.ofKind(BUDGET)) look(budget, ['spec', 'selector'], selectorFaults);
    for (const policy of input.ofKind(NETWORK_POLICY)) look(policy, ['spec', 'podSelector'], selectorFaults);
    for (const pods of writtenPods(input)) {
      const { subject, path } = pods;
      if (path.length === 0) continue;
      look(subject, selectorField(pods), hasMapSelector(pods) ? mapFaults : selectorFaults);
      if (groupOf(subject.manifest.apiVersion) === 'apps' && fields(subject.manifest.spec).selector == null) {
        const remedy = "Add spec.selector.matchLabels, with labels of the pod's template.";
        report(subject, { field: selectorField(pods), message: 'is required', remedy, incomplete: true });
      }
    }
  },
};
