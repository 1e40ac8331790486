import { isClusterScoped } from '../../core/kinds';
import { isLive, mention, namespaceOf } from '../lib/fields';
import { NAMESPACE } from '../lib/kinds';
import type { BuiltInCheck } from '../built-in-check';

export const resourceBeforeNamespace: BuiltInCheck = {
  id: 'resource-before-namespace',
  severity: 'error',
  severityNote: 'A warning under `umbrella check`, since the tool that applies the files may sort them.',
  summary: 'An object comes before its Namespace.',
  reason: 'Applied in that order to a new cluster, it is refused because the namespace does not exist.',
  remedy: 'Put the Namespace first, or in an earlier phase.',
  repetitive: true,
  run(input, report) {
    const namespaces = input.ofKind(NAMESPACE).filter((namespace) => !isLive(namespace));
    const pending = new Map(namespaces.map((namespace) => [namespace.manifest.metadata.name, namespace]));
    for (const subject of input.objects) {
      if (pending.size === 0) return;
      const { manifest } = subject;
      if (manifest.kind === 'Namespace' && manifest.apiVersion === 'v1') pending.delete(manifest.metadata.name);
      const namespace = pending.get(namespaceOf(subject));
      if (!namespace || isClusterScoped(manifest)) continue;
      report(subject, { severity: input.plan ? 'error' : 'warning', message: `comes before ${mention(namespace)}` });
    }
  },
};
