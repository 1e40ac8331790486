import type { Rig } from '../../cluster/support/rig';
import { type Image, type Pod, startPod } from '../support/pod';

export interface Controller {
  /** Its name in UPSTREAM_BIN. */
  readonly program: string;
  /** Others there that it needs on its PATH. */
  readonly helpers?: readonly string[];
  readonly args: readonly string[];
  readonly env?: Record<string, string>;
}

/** The program goes under its container's name, which tells Argo CD's one binary what to be. */
function imageOf(name: string, { program, helpers = [] }: Controller): Image {
  const files = [[name, program], ...helpers.map((helper) => [helper, helper])];
  return { files: Object.fromEntries(files.map(([target, source]) => [`/usr/local/bin/${target}`, source])) };
}

/**
 * Runs a tool's controllers, by container name, as a cluster administrator in one pod. That gives them a network of
 * their own, which Argo CD needs: its metrics listen on every address, and no flag changes that.
 * @param reach the ports of this machine's loopback that they may connect to, beside the API server's.
 */
export async function startControllers(
  rig: Rig,
  namespace: string,
  controllers: Record<string, Controller>,
  reach: readonly number[],
): Promise<Pod> {
  const name = 'controllers';
  await rig.create({ kind: 'ServiceAccount', metadata: { name, namespace } });
  await rig.create({
    kind: 'ClusterRoleBinding',
    metadata: { name: namespace },
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
    subjects: [{ kind: 'ServiceAccount', name, namespace }],
  });
  const all = Object.entries(controllers);
  const containers = all.map(([name, { args, env }]) => ({
    name,
    command: [`/usr/local/bin/${name}`, ...args],
    env: Object.entries({ HOME: '/tmp', USER: name, GOGC: '400', ...env }).map(([name, value]) => ({ name, value })),
  }));
  return startPod({
    deployment: {
      metadata: { name, namespace },
      spec: { template: { spec: { serviceAccountName: name, containers } } },
    },
    images: Object.fromEntries(all.map(([name, controller]) => [name, imageOf(name, controller)])),
    cluster: rig.cp,
    reach,
  });
}
