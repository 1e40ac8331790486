import type { Subject } from '../../core/check';
import { isClusterScoped } from '../../core/kinds';
import { annotationsOf, mention, namespaceOf, text } from '../lib/fields';
import { isPartial } from '../lib/partial';
import type { BuiltInCheck } from '../built-in-check';

export const duplicateObject: BuiltInCheck = {
  id: 'duplicate-object',
  severity: 'error',
  severityNote:
    'A warning between files that lie beside Kustomize roots and belong to none, which are often alternatives.',
  summary: 'Two objects have the same group, kind, namespace and name.',
  reason: 'They are one object to the cluster, so the second overwrites the first. Helm and Kustomize refuse them.',
  remedy: 'Remove or rename one of the two.',
  repetitive: true,
  run(input, report) {
    for (const [, subjects] of input.kinds()) {
      if (!subjects[0] || subjects.length < 2) continue;
      // The API server ignores a namespace on a kind that has none.
      const global = isClusterScoped(subjects[0].manifest);
      const names = new Map<string, Map<string, Subject>>();
      for (const subject of subjects) {
        const { name, generateName } = subject.manifest.metadata;
        if (!name || name === generateName || isPartial(subject) === 'yes') continue;
        // A chart may hold a hook beside the lasting object of its name, or one for each event.
        const hook = input.plan ? undefined : text(annotationsOf(subject)['helm.sh/hook']);
        const namespace = (global ? '' : namespaceOf(subject)) + (hook ? `/${hook}` : '');
        let namespaces = names.get(name);
        if (!namespaces) names.set(name, (namespaces = new Map()));
        const first = namespaces.get(namespace);
        if (first) report(subject, { message: `is the same object as ${mention(first)}` });
        else namespaces.set(namespace, subject);
      }
    }
  },
};
