import { hasDefinition } from '../lib/definitions';
import { fields } from '../lib/fields';
import { writtenPods } from '../lib/workloads';
import type { Rule } from '../rule';
import type { Fault } from '../schema/fault';
import { annotationFaults, labelFaults, metadataFaults } from '../schema/metadata';

export const invalidMetadata: Rule = {
  id: 'invalid-metadata',
  severity: 'error',
  summary: 'A name, namespace, label or annotation is malformed, on an object of any kind or on a pod template.',
  reason: 'The API server refuses the object.',
  remedy: 'Correct the value.',
  run(input, report) {
    const faults: Fault[] = [];
    for (const [kind, subjects] of input.kinds()) {
      const holder = hasDefinition(input, kind) ? 'custom' : 'other';
      for (const subject of subjects) {
        metadataFaults(subject.manifest, holder, faults);
        if (faults.length > 0) for (const fault of faults.splice(0)) report(subject, fault);
      }
    }
    for (const { subject, template, path, labels } of writtenPods(input)) {
      if (path.length === 0) continue;
      labelFaults(labels, [...path, 'metadata', 'labels'], faults);
      annotationFaults(fields(fields(template.metadata).annotations), [...path, 'metadata', 'annotations'], faults);
      for (const fault of faults.splice(0)) report(subject, fault);
    }
  },
};
