import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { Rig } from '../../cluster/support/rig';
import { eventually } from '../../support/control-plane';
import { GITOPS } from '../../support/gitops';
import type { Pod } from '../support/pod';
import { startControllers } from './controllers';
import { OUT, type Repository } from './repository';
import { PATIENCE, type Tool } from './scenarios';

const NAMESPACE = 'flux-system';
const KUSTOMIZATIONS = `/apis/kustomize.toolkit.fluxcd.io/v1/namespaces/${NAMESPACE}/kustomizations`;
const SOURCE = `/apis/source.toolkit.fluxcd.io/v1/namespaces/${NAMESPACE}/gitrepositories/kuadrant`;

const revisionOf = (commit: string) => `main@sha1:${commit}`;
const readyOf = ({ status }: any) => status?.conditions?.find(({ type }: any) => type === 'Ready');

/** The real kustomize-controller. This class stands in for source-controller, and serves each commit as an archive. */
export class Flux implements Tool {
  readonly format = 'flux';
  readonly prunesTenants = true;
  private readonly archives = new Map<string | undefined, Buffer>();
  private readonly server = createServer(({ url }, response) => response.end(this.archives.get(url)));
  private rig!: Rig;
  private repository!: Repository;
  private port!: number;
  private pod?: Pod;

  async start(rig: Rig, repository: Repository): Promise<object> {
    Object.assign(this, { rig, repository });
    const { stdout } = await rig.cp.run('flux', [
      'install',
      '--export',
      '--components=source-controller,kustomize-controller',
    ]);
    await rig.cp.installCrds(stdout.split(/^---$/m).filter((text) => /^kind: CustomResourceDefinition$/m.test(text)));
    await rig.create({ kind: 'Namespace', metadata: { name: NAMESPACE } });
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.port = (this.server.address() as AddressInfo).port;

    const args = ['--metrics-addr=127.0.0.1:8080', '--health-addr=127.0.0.1:9440', '--requeue-dependency=1s'];
    const controller = { program: 'kustomize-controller', args, env: { RUNTIME_NAMESPACE: NAMESPACE } };
    this.pod = await startControllers(rig, NAMESPACE, { manager: controller }, [this.port]);
    return { ...GITOPS, path: OUT, flux: { shards: 2, timeout: '45s' } };
  }

  private kubectl(...args: string[]) {
    return this.rig.cp.kubectl(args, { cwd: this.repository.out });
  }

  private async kustomizations(): Promise<any[]> {
    return (await this.rig.cp.request('GET', KUSTOMIZATIONS)).body.items;
  }

  private async patchAll(patch: object): Promise<void> {
    for (const { metadata } of await this.kustomizations()) {
      await this.rig.cp.request('PATCH', `${KUSTOMIZATIONS}/${metadata.name}`, patch);
    }
  }

  async install(): Promise<void> {
    await this.kubectl('apply', '--server-side', '-k', 'stack');
  }

  async notify(commit: string): Promise<void> {
    const path = `${commit}.tar.gz`;
    const file = join(this.rig.cp.dir, path);
    await this.repository.git('archive', `--output=${file}`, commit);
    const archive = readFileSync(file);
    this.archives.set(`/${path}`, archive);
    const now = new Date().toISOString();
    const artifact = {
      path,
      url: `http://127.0.0.1:${this.port}/${path}`,
      revision: revisionOf(commit),
      digest: `sha256:${createHash('sha256').update(archive).digest('hex')}`,
      lastUpdateTime: now,
    };
    const conditions = [{ type: 'Ready', status: 'True', reason: 'Succeeded', message: '', lastTransitionTime: now }];
    const { status } = await this.rig.cp.request('PATCH', `${SOURCE}/status`, { status: { artifact, conditions } });
    expect(status).toBe(200);
  }

  /** As `flux reconcile` does. */
  async reconcile(): Promise<void> {
    const request = randomUUID();
    await this.patchAll({ metadata: { annotations: { 'reconcile.fluxcd.io/requestedAt': request } } });
    const isDone = async () =>
      (await this.kustomizations()).every(({ status }) => status.lastHandledReconcileAt === request);
    await eventually('the reconciliation', isDone, PATIENCE);
  }

  async expectHealthy(commit: string): Promise<void> {
    const all = await this.kustomizations();
    const waiting = all.filter(
      (it) => readyOf(it)?.status !== 'True' || it.status.lastAppliedRevision !== revisionOf(commit),
    );
    expect(all).not.toEqual([]);
    expect(waiting.map((it) => `${it.metadata.name}: ${readyOf(it)?.message}`)).toEqual([]);
  }

  async failure(commit: string): Promise<string | undefined> {
    const failed = (await this.kustomizations())
      .filter(({ status }) => status?.lastAttemptedRevision === revisionOf(commit))
      .find((it) => readyOf(it)?.status === 'False' && readyOf(it).reason !== 'DependencyNotReady');
    return failed && `${failed.metadata.name}: ${readyOf(failed).message}`;
  }

  async whileSuspended(work: () => Promise<void>): Promise<void> {
    const { cp } = this.rig;
    const flux = (verb: string) =>
      cp.run('flux', [verb, 'kustomization', 'kuadrant-60-kuadrant', `--kubeconfig=${cp.kubeconfig}`]);
    await flux('suspend');
    await work();
    await flux('resume');
  }

  async deleteRoot(): Promise<void> {
    await this.kubectl('delete', '-k', 'stack');
  }

  /** The last phase goes first, so that each operator is there to clear its finalizers. */
  async cascade(): Promise<void> {
    for (const { metadata } of (await this.kustomizations()).reverse()) {
      const path = `${KUSTOMIZATIONS}/${metadata.name}`;
      await this.rig.cp.request('PATCH', path, { spec: { deletionPolicy: 'WaitForTermination' } });
      await this.kubectl('delete', 'kustomization', metadata.name, '--namespace', NAMESPACE);
    }
  }

  async stop(): Promise<void> {
    await this.pod?.stop();
    this.server.close();
  }
}
