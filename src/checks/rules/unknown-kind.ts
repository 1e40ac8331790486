import { STACK_RESOURCE } from '../../apis/stack-resource';
import { exemption } from '../exemptions';
import { definedKinds, hasDefinition } from '../lib/definitions';
import { isBuiltIn } from '../lib/kinds';
import { nearest } from '../lib/nearest';
import type { BuiltInCheck } from '../built-in-check';

const ID = 'unknown-kind';

/** APIs that a stack builds on, and whose CRDs it is right not to hold. */
const PREREQUISITES = ['gateway.networking.k8s.io', 'cert-manager.io', 'monitoring.coreos.com'];

export const unknownKind: BuiltInCheck = {
  id: ID,
  severity: 'warning',
  summary: 'A custom resource has no known CRD. It is reported once for each kind.',
  reason:
    "Its fields were not validated. Synthesis leaves out the components' own objects, and those of Gateway API, " +
    'cert-manager and the Prometheus operator, whose CRDs a stack does not ship.',
  remedy: 'Add its CRD to the input, or pass it to `umbrella check --crds`.',
  run(input, report) {
    for (const [kind, subjects] of input.kinds()) {
      if (isBuiltIn(kind.group) || hasDefinition(input, kind)) continue;
      // `invalid-stack` validates it.
      if (kind.group === STACK_RESOURCE.group && kind.kind === STACK_RESOURCE.kind) continue;
      if (input.plan && PREREQUISITES.includes(kind.group)) continue;
      const [first, ...others] = subjects.filter(
        (subject) => !subject.component && !exemption(subject, ID, input.plan),
      );
      if (!first) continue;
      const meant = nearest(kind.kind, definedKinds(input, kind.group));
      const which = others.length > 0 ? `this and ${others.length} more of the kind were` : 'it was';
      report(first, {
        field: ['kind'],
        message: `no CRD is known for ${kind.kind}.${kind.group}, so ${which} not validated${meant ? `; did you mean ${meant}?` : ''}`,
      });
    }
  },
};
