import { join } from 'node:path';
import type { Rig } from '../../cluster/support/rig';
import { scratch } from '../../support/cli';
import { Daemons, eventually, freePort } from '../../support/processes';
import type { Pod } from '../support/pod';
import { startControllers } from './controllers';
import { OUT, type Repository } from './repository';
import { PATIENCE, type Tool } from './scenarios';

const NAMESPACE = 'argocd';
const ROOT = 'kuadrant';
const API = `/apis/argoproj.io/v1alpha1/namespaces/${NAMESPACE}`;
/** A script of Argo CD's image, which the repo server runs even with signature checks off. */
export const GIT_WRAPPER = 'git-verify-wrapper.sh';
const REPO_SERVER = '127.0.0.1:8081';

/** Argo CD's three controllers, with Redis and a Git server. Only their intervals differ from a stock install. */
export class ArgoCd implements Tool {
  readonly format = 'argocd';
  readonly prunesTenants = false;
  private rig!: Rig;
  private repository!: Repository;
  private daemons?: Daemons;
  private pod?: Pod;

  async start(rig: Rig, repository: Repository): Promise<object> {
    Object.assign(this, { rig, repository });
    await this.configure();
    const dir = scratch();
    const [redis, git] = [await freePort(), await freePort()];
    this.daemons = new Daemons(dir);
    this.daemons.start('redis-server', ['--bind', '127.0.0.1', '--port', `${redis}`, '--save', '', '--dir', dir]);
    // `git daemon` would start this as a child, which would outlive it.
    const gitDaemon = join(await repository.git('--exec-path'), 'git-daemon');
    this.daemons.start(gitDaemon, [
      '--listen=127.0.0.1',
      `--port=${git}`,
      '--export-all',
      `--base-path=${repository.dir}`,
    ]);

    const env = {
      ARGOCD_GPG_ENABLED: 'false',
      ARGOCD_SYNC_WAVE_DELAY: '1',
      ARGOCD_RECONCILIATION_TIMEOUT: '45s',
      ARGOCD_RECONCILIATION_JITTER: '0s',
      REDIS_SERVER: `127.0.0.1:${redis}`,
    };
    const controller = (...args: string[]) => ({ program: 'argocd', helpers: [GIT_WRAPPER], args, env });
    const controllers = {
      'argocd-application-controller': controller(`--repo-server=${REPO_SERVER}`, '--repo-server-plaintext'),
      'argocd-repo-server': controller(
        '--address=127.0.0.1',
        '--metrics-address=127.0.0.1',
        '--disable-tls',
        '--client-ca-path=',
        '--revision-cache-expiration=2s',
      ),
      'argocd-applicationset-controller': controller(
        ...[`--argocd-repo-server=${REPO_SERVER}`, '--repo-server-plaintext', '--enable-scm-providers=false'],
        ...['--metrics-addr=0', '--probe-addr=0', '--webhook-addr=127.0.0.1:7000'],
      ),
    };
    this.pod = await startControllers(rig, NAMESPACE, controllers, [redis, git]);
    await eventually('the repo server', () => this.pod!.log('argocd-repo-server').includes('is listening'));
    return { repoUrl: `git://127.0.0.1:${git}/.git`, path: OUT, argocd: { timeout: '45s' } };
  }

  private async configure(): Promise<void> {
    const { rig } = this;
    await rig.cp.installNeighbours('argo-cd');
    await rig.create({ kind: 'Namespace', metadata: { name: NAMESPACE } });
    const metadata = (name: string) => ({
      name,
      namespace: NAMESPACE,
      labels: { 'app.kubernetes.io/part-of': 'argocd' },
    });
    await rig.create({ kind: 'ConfigMap', metadata: metadata('argocd-cm') });
    await rig.create({
      kind: 'Secret',
      metadata: metadata('argocd-secret'),
      stringData: { 'server.secretkey': 'test' },
    });
    await rig.cp.request('POST', `${API}/appprojects`, {
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'AppProject',
      metadata: metadata('default'),
      spec: {
        sourceRepos: ['*'],
        destinations: [{ server: '*', namespace: '*' }],
        clusterResourceWhitelist: [{ group: '*', kind: '*' }],
      },
    });
  }

  private kubectl(...args: string[]) {
    return this.rig.cp.kubectl(['--namespace', NAMESPACE, ...args], { cwd: this.repository.out });
  }

  private async applications(): Promise<any[]> {
    return (await this.rig.cp.request('GET', `${API}/applications`)).body.items;
  }

  private async root(): Promise<any> {
    return (await this.rig.cp.request('GET', `${API}/applications/${ROOT}`)).body;
  }

  async install(): Promise<void> {
    await this.kubectl('patch', 'configmap', 'argocd-cm', '--patch-file', 'health/argocd-cm.yaml');
    await this.kubectl('apply', '--server-side', '-f', 'application.yaml');
  }

  /** Sets the annotations that Argo CD's webhook does. */
  async notify(): Promise<void> {
    const annotate = (path: string, annotations: object) =>
      this.rig.cp.request('PATCH', `${API}/${path}`, { metadata: { annotations } });
    await annotate(`applicationsets/${ROOT}-tenants`, { 'argocd.argoproj.io/application-set-refresh': 'true' });
    for (const { metadata } of await this.applications()) {
      await annotate(`applications/${metadata.name}`, { 'argocd.argoproj.io/refresh': 'normal' });
    }
  }

  async reconcile(): Promise<void> {
    await this.notify();
    const isDone = async () => !(await this.root()).metadata.annotations['argocd.argoproj.io/refresh'];
    await eventually('the refresh', isDone, PATIENCE);
  }

  async expectHealthy(commit: string): Promise<void> {
    const tenants =
      (await this.repository.git('ls-tree', '--name-only', commit, `${OUT}/tenants/`)).match(/[^/\n]+$/gm) ?? [];
    const states = (await this.applications()).map(({ metadata, spec, operation, status }) => ({
      name: metadata.name,
      refresh: spec.syncPolicy.retry.refresh,
      state: [status?.sync?.revision, status?.sync?.status, status?.health?.status],
      syncing: operation && status?.operationState?.message,
      conditions: status?.conditions?.filter(({ type }: any) => type.endsWith('Error')).at(0),
    }));
    const names = [ROOT, ...tenants.map((tenant) => `${ROOT}-tenant-${tenant}`)];
    expect(states).toEqual(names.map((name) => ({ name, refresh: true, state: [commit, 'Synced', 'Healthy'] })));
  }

  async failure(commit: string): Promise<string | undefined> {
    const { finishedAt, phase, message, syncResult } = (await this.root()).status?.operationState ?? {};
    if (!finishedAt || phase === 'Succeeded' || syncResult?.revision !== commit) return undefined;
    const failed = (syncResult.resources ?? []).filter(({ hookPhase }: any) => hookPhase === 'Failed');
    return [message, ...failed.map(({ kind, name, message }: any) => `${kind} ${name}: ${message}`)].join('\n');
  }

  async deleteRoot(): Promise<void> {
    await this.kubectl('delete', 'application', ROOT);
    await this.kubectl('delete', 'applicationset', `${ROOT}-tenants`);
    await eventually("the tenants' Applications to go", async () => (await this.applications()).length === 0);
  }

  /** As `argocd app delete` does. */
  async cascade(): Promise<void> {
    const finalizers = ['resources-finalizer.argocd.argoproj.io'];
    await this.rig.cp.request('PATCH', `${API}/applications/${ROOT}`, { metadata: { finalizers } });
    await this.kubectl('delete', 'application', ROOT, `--timeout=${PATIENCE}ms`);
  }

  async stop(): Promise<void> {
    await this.pod?.stop();
    await this.daemons?.stop();
  }
}
