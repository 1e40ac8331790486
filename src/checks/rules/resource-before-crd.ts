import type { Subject } from '../../core/check';
import { definedKind } from '../../core/manifest';
import { isLive, mention } from '../lib/fields';
import { CRD } from '../lib/kinds';
import type { BuiltInCheck } from '../built-in-check';

export const resourceBeforeCrd: BuiltInCheck = {
  id: 'resource-before-crd',
  severity: 'error',
  severityNote: 'A warning under `umbrella check`, since the tool that applies the files may sort them.',
  summary: 'A custom resource comes before its CRD.',
  reason: 'Applied in that order to a new cluster, it is refused as an unknown kind.',
  remedy: 'Put the CRD first, or in an earlier phase.',
  repetitive: true,
  run(input, report) {
    const defined = input.ofKind(CRD).filter((crd) => !isLive(crd));
    const pending = new Set(defined);
    const crdOf = new Map<Subject, Subject>();
    for (const crd of defined.toReversed())
      for (const subject of input.ofKind(definedKind(crd.manifest))) crdOf.set(subject, crd);
    for (const subject of input.objects) {
      if (pending.size === 0) return;
      pending.delete(subject);
      const crd = crdOf.get(subject);
      if (crd && pending.has(crd))
        report(subject, { severity: input.plan ? 'error' : 'warning', message: `comes before ${mention(crd)}` });
    }
  },
};
