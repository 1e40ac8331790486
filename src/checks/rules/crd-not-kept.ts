import { isDisposable, isKept, KEEP_ANNOTATIONS } from '../../core/keep';
import { CRD } from '../lib/kinds';
import type { BuiltInCheck } from '../built-in-check';

const MARKERS = Object.entries(KEEP_ANNOTATIONS).map(([key, value]) => `\`${key}: ${value}\``);

export const crdNotKept: BuiltInCheck = {
  id: 'crd-not-kept',
  severity: 'warning',
  summary: 'A CRD carries no marker that keeps it when its release is removed.',
  reason:
    'Deleting a CRD deletes every resource of its kind, in all namespaces. Synthesis adds the markers itself, ' +
    'unless `crds.keep` is turned off or the CRD is annotated `cdk8s-umbrella/keep: "false"`.',
  remedy: `Annotate it with ${MARKERS.join(', ')}.`,
  run(input, report) {
    for (const crd of input.ofKind(CRD)) {
      if (crd.component || isKept(crd.manifest) || isDisposable(crd.manifest)) continue;
      report(crd, { message: 'an uninstall or a prune would delete it, and every resource of its kind with it' });
    }
  },
};
