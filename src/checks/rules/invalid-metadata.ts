import { hasDefinition } from '../lib/definitions';
import { fields } from '../lib/fields';
import { writtenPods } from '../lib/workloads';
import type { BuiltInCheck } from '../built-in-check';
import type { Fault } from '../schema/fault';
import { annotationFaults, labelFaults, metadataFaults } from '../schema/metadata';

export const invalidMetadata: BuiltInCheck = {
  id: 'invalid-metadata',
  severity: 'error',
  summary: 'A name, namespace, label or annotation is malformed, on an object of any kind or on a pod template.',
  reason: 'The API server refuses the object.',
  remedy: 'Correct the value.',
  run(input, report) {
    const faults: Fault[] = [];
    const custom = new Set(
      [...input.kinds()].flatMap(([kind, subjects]) => (hasDefinition(input, kind) ? subjects : [])),
    );
    // In the input's order, where neighbours share their labels.
    for (const subject of input.objects) {
      metadataFaults(subject.manifest, custom.has(subject) ? 'custom' : 'other', faults);
      if (faults.length > 0) for (const fault of faults.splice(0)) report(subject, fault);
    }
    for (const { subject, template, path, labels } of writtenPods(input)) {
      if (path.length === 0) continue;
      labelFaults(labels, [...path, 'metadata', 'labels'], faults);
      annotationFaults(fields(fields(template.metadata).annotations), [...path, 'metadata', 'annotations'], faults);
      for (const fault of faults.splice(0)) report(subject, fault);
    }
  },
};
