import { Phase } from '../../core/phase';
import type { Part } from '../../tree/definition';
import type { Objects } from '../base/objects';
import { account, RBAC_GROUP } from '../base/rbac';
import { METRICS_READER } from './rbac';

/**
 * The operator asks for a token, over TLS with a certificate that it makes up at each start. Prometheus cannot verify
 * that, so it sends the token of an account that may read metrics and nothing else, and never its own.
 */
export const SCRAPE = {
  scheme: 'https',
  tlsConfig: { insecureSkipVerify: true },
  authorization: { credentials: { name: METRICS_READER, key: 'token' } },
};

/** That account, and the Secret that Kubernetes fills with its token. */
export function readerParts(objects: Objects, { when }: Part): Part[] {
  const name = METRICS_READER;
  return [
    ...account(objects, 'reader', name, []),
    objects.part('reader-binding', Phase.CONFIG, {
      apiVersion: `${RBAC_GROUP}/v1`,
      kind: 'ClusterRoleBinding',
      name,
      roleRef: { apiGroup: RBAC_GROUP, kind: 'ClusterRole', name },
      subjects: [{ kind: 'ServiceAccount', name, namespace: objects.namespace }],
    }),
    // After the account, since Kubernetes deletes a token that has none.
    objects.part('reader-token', Phase.EXTENSIONS, {
      apiVersion: 'v1',
      kind: 'Secret',
      name,
      annotations: { 'kubernetes.io/service-account.name': name },
      type: 'kubernetes.io/service-account-token',
    }),
  ].map((part) => ({ ...part, when }));
}
