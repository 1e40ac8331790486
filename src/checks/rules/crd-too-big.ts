import { annotationsOf, isLive } from '../lib/fields';
import { CRD } from '../lib/kinds';
import type { BuiltInCheck } from '../built-in-check';
import { ANNOTATION_LIMIT } from '../schema/metadata';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

export const crdTooBig: BuiltInCheck = {
  id: 'crd-too-big',
  severity: 'warning',
  summary: 'A CRD is too big for client-side apply.',
  reason: `Plain \`kubectl apply\` copies the object into an annotation, and annotations may hold ${ANNOTATION_LIMIT} bytes.`,
  remedy:
    'Apply it with `kubectl apply --server-side`, or `ServerSideApply=true` in Argo CD, or shorten its descriptions.',
  run(input, report) {
    for (const crd of input.ofKind(CRD)) {
      if (isLive(crd)) continue;
      const json = JSON.stringify(crd.manifest);
      // Go writes these three as six-byte escapes.
      const copy = Buffer.byteLength(json) + 5 * (json.match(/[<>&]/g)?.length ?? 0);
      const size = copy + Buffer.byteLength(LAST_APPLIED + Object.entries(annotationsOf(crd)).flat().join(''));
      if (size <= ANNOTATION_LIMIT) continue;
      report(crd, {
        message: `client-side apply would need ${size} bytes of annotations, and the most is ${ANNOTATION_LIMIT}`,
      });
    }
  },
};
