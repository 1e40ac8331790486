import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { request as http } from 'node:http';
import { request as https } from 'node:https';
import type { AddressInfo, Server } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { ControlPlane } from '../../support/control-plane';
import { findProgram } from '../../support/needs';
import { eventually } from '../../support/processes';
import { forward, receive } from './pause';
import { upstreamProgram } from './programs';
import { dataOf, isWritable, writeVolume } from './volumes';

/** What stands in for a container's image. */
export interface Image {
  /** Paths in the image, each with the name under UPSTREAM_BIN, or the absolute path, of what goes there. */
  readonly files?: Record<string, string>;
  /** Used when the container has no command. */
  readonly entrypoint?: readonly string[];
}

export interface PodOptions {
  /** Ours, unchanged. */
  readonly deployment: any;
  /** The ConfigMaps and Secrets that it mounts. */
  readonly objects?: readonly any[];
  /** By container name. */
  readonly images: Record<string, Image>;
  /** Gives the pod its own ServiceAccount's token, and a way to the API server. */
  readonly cluster?: ControlPlane;
  /** Other ports of this machine's loopback that the pod may reach at 127.0.0.1. */
  readonly reach?: readonly number[];
}

export interface Pod {
  /** A port of this machine's loopback that leads to a port of the pod. */
  port(containerPort: number): Promise<number>;
  /** Waits until the HTTP readiness probe of each container that has one passes, and then its liveness probe. */
  ready(): Promise<void>;
  log(container?: string): string;
  /** How each run of a container has ended. As in a Deployment, it is started again. */
  exits(container?: string): string[];
  /** Runs a command with a container's files and network, as an exec probe does, and gives its exit status. */
  exec(container: string, command: readonly string[]): Promise<number>;
  /** Ends a container, as the kubelet does when its liveness probe fails, and waits for that. */
  kill(container: string): Promise<void>;
  /** Updates the mounted files, as the kubelet would. */
  update(objects: readonly any[]): void;
  stop(): Promise<void>;
}

const NOBODY = 65534;
const TOKEN_FOLDER = '/var/run/secrets/kubernetes.io/serviceaccount';
const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib64', '/etc/alternatives', '/etc/ld.so.cache', '/etc/hosts'];

/** `$(NAME)` and `$$`, as Kubernetes reads them. */
const expand = (text: string, env: Record<string, string>) =>
  text.replace(/\$\$|\$\(([^)]+)\)/g, (all, name) => (name ? (env[name] ?? all) : '$'));

function envOf(container: any, namespace: string, objects: readonly any[]): Record<string, string> {
  const env: Record<string, string> = { PATH: '/usr/local/bin:/usr/bin:/bin' };
  for (const { configMapRef } of container.envFrom ?? [])
    Object.assign(env, dataOf(objects, 'ConfigMap', configMapRef.name));
  for (const { name, value = '', valueFrom } of container.env ?? []) {
    const secret = valueFrom?.secretKeyRef;
    if (secret) env[name] = String(dataOf(objects, 'Secret', secret.name)[secret.key]);
    else if (valueFrom?.fieldRef?.fieldPath === 'metadata.namespace') env[name] = namespace;
    else if (valueFrom) throw new Error(`The source of ${name} is not supported here.`);
    else env[name] = expand(value, env);
  }
  return env;
}

/** Folders of shared libraries that a program was linked to outside the system's. */
function librariesOf(path: string): string[] {
  if (!statSync(path).isFile()) return [];
  const listed = execFileSync('sh', ['-c', 'ldd "$0" 2>/dev/null || true', path], { encoding: 'utf8' });
  const folders = [...listed.matchAll(/=> (\/\S+)/g)].map(([, library]) => dirname(library!));
  return [...new Set(folders)].filter((folder) => !/^\/(usr|lib)/.test(folder));
}

async function tokenVolume(cluster: ControlPlane, namespace: string, account: string) {
  const token = JSON.parse(readFileSync(await cluster.kubeconfigFor(namespace, account), 'utf8')).users[0].user.token;
  return { kind: 'Secret', metadata: { name: '.token' }, stringData: { token, namespace, 'ca.crt': cluster.api.ca } };
}

function probe(scheme: string | undefined, port: number, path: string): Promise<boolean> {
  // The kubelet does not verify certificates either.
  const options = { host: '127.0.0.1', port, path, agent: false, rejectUnauthorized: false };
  return new Promise((resolve, reject) =>
    (scheme === 'HTTPS' ? https : http)(options, (answer) => resolve(answer.resume().statusCode! < 400))
      .on('error', reject)
      .end(),
  );
}

/**
 * Runs one pod of a Deployment with bubblewrap: as a non-root user, with its own network (loopback only), a read-only
 * root and its volumes at their real paths. So no argument, variable, file or port has to be changed.
 */
export async function startPod({ deployment, objects = [], images, cluster, reach = [] }: PodOptions): Promise<Pod> {
  const { namespace } = deployment.metadata;
  const spec = deployment.spec.template.spec;
  const dir = mkdtempSync(join(tmpdir(), 'umbrella-pod-'));
  chmodSync(dir, 0o777);
  const bwrap = findProgram('bwrap')!;
  const folderOf = (volume: string) => join(dir, 'volumes', volume);
  const update = (current: readonly any[]) => {
    for (const volume of spec.volumes ?? []) writeVolume(folderOf(volume.name), volume, current);
  };
  update(objects);

  const apiPort = cluster && new URL(cluster.api.server).port;
  const hasToken = cluster && spec.automountServiceAccountToken !== false;
  if (hasToken) {
    const secret = await tokenVolume(cluster, namespace, spec.serviceAccountName);
    writeVolume(folderOf('.token'), { secret: secret.metadata }, [secret]);
  }

  const launch = (container: any) => {
    const { files = {}, entrypoint = [] } = images[container.name] ?? {};
    const env = envOf(container, namespace, objects);
    if (apiPort) Object.assign(env, { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: apiPort });
    const user = String(container.securityContext?.runAsUser ?? spec.securityContext?.runAsUser ?? 65532);
    const mounts = (container.volumeMounts ?? [])
      .toSorted((a: any, b: any) => a.mountPath.length - b.mountPath.length)
      .flatMap(({ name, mountPath, subPath = '', readOnly }: any) => [
        isWritable(spec.volumes.find((volume: any) => volume.name === name)) && !readOnly ? '--bind' : '--ro-bind',
        join(folderOf(name), subPath),
        mountPath,
      ]);
    const sources = Object.values(files).map(upstreamProgram);
    const args = [
      ...[bwrap, '--die-with-parent', '--unshare-user', '--uid', user, '--gid', user, '--chdir', '/'],
      // An operator signs its leader lease with this.
      ...['--unshare-uts', '--hostname', deployment.metadata.name.slice(0, 63)],
      ...[...SYSTEM, ...sources.flatMap(librariesOf)].flatMap((path) => ['--ro-bind-try', path, path]),
      ...['--bind', '/proc', '/proc', '--dev', '/dev', '--tmpfs', '/usr/local'],
      ...(container.securityContext?.readOnlyRootFilesystem ? [] : ['--tmpfs', '/tmp']),
      ...Object.keys(files).flatMap((path, index) => ['--ro-bind', sources[index]!, path]),
      ...(hasToken ? ['--ro-bind', folderOf('.token'), TOKEN_FOLDER] : []),
      ...[...mounts, '--remount-ro', '/', '--'],
      ...[...(container.command ?? entrypoint), ...(container.args ?? [])].map((arg) => expand(arg, env)),
    ];
    return { name: container.name, args, env };
  };
  const beside = (container: any, name: string, command: readonly string[]) => ({
    ...launch({ ...container, command, args: [] }),
    name,
  });
  const withHook = (container: any) => {
    const hook = container.lifecycle?.postStart?.exec;
    return { ...launch(container), postStart: hook && beside(container, `${container.name}.hook`, hook.command) };
  };
  const pod = {
    reach: apiPort ? [...reach, Number(apiPort)] : reach,
    initContainers: (spec.initContainers ?? []).map(launch),
    containers: spec.containers.map(withHook),
  };
  writeFileSync(join(dir, 'pod.json'), JSON.stringify(pod));
  // The checkout may not be readable by the pod's user.
  copyFileSync(join(__dirname, 'pause.js'), join(dir, 'pause.js'));

  const servers: Server[] = [receive(join(dir, 'out.sock'), '127.0.0.1')];
  const sandbox = ['--unshare-net', '--dev-bind', '/', '/', process.execPath, join(dir, 'pause.js'), dir];
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  const pause = spawn(bwrap, sandbox, { cwd: dir, stdio: ['pipe', 'inherit', 'inherit'], ...user });
  const ended = once(pause, 'exit');

  const read = (name: string) => (existsSync(join(dir, name)) ? readFileSync(join(dir, name), 'utf8') : '');
  const first = spec.containers[0].name;
  const ports = new Map<number, Promise<number>>();
  const port = (target: number) => {
    if (!ports.has(target)) {
      const server: Server = forward(join(dir, 'in.sock'), 0, target);
      servers.push(server);
      ports.set(
        target,
        once(server, 'listening').then(() => (server.address() as AddressInfo).port),
      );
    }
    return ports.get(target)!;
  };

  const tell = (request: object) => pause.stdin.write(`${JSON.stringify(request)}\n`);
  let execs = 0;

  return {
    port,
    async exec(container, command) {
      const name = `exec-${execs++}`;
      tell({
        exec: beside(
          spec.containers.find((one: any) => one.name === container),
          name,
          command,
        ),
      });
      return Number(await eventually(`${command[0]} to end`, () => read(`${name}.exits`)));
    },
    async kill(container) {
      const before = read(`${container}.exits`);
      tell({ kill: container });
      await eventually(`${container} to end`, () => read(`${container}.exits`) !== before);
    },
    update,
    log: (container = first) => read(`${container}.log`),
    exits: (container = first) => read(`${container}.exits`).split('\n').slice(0, -1),
    async ready() {
      for (const container of spec.containers) {
        for (const { httpGet } of [container.readinessProbe, container.livenessProbe].filter((one) => one?.httpGet)) {
          const target = container.ports?.find(({ name }: any) => name === httpGet.port)?.containerPort ?? httpGet.port;
          const passes = async () => probe(httpGet.scheme, await port(target), httpGet.path);
          await eventually(`${deployment.metadata.name} to be ready`, passes, 90_000).catch((error) => {
            throw new Error(`${error.message}\n${read(`${container.name}.log`).slice(-4000)}`);
          });
        }
      }
    },
    async stop() {
      pause.stdin.end();
      await ended;
      for (const server of servers) server.close();
      rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
