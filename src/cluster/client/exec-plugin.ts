/** Runs a kubeconfig's credential plugin, by the protocol of client.authentication.k8s.io. */
import { spawn } from 'node:child_process';
import { textAt } from '../objects';
import { certificateAuthority } from './certificates';
import type { ClusterEntry, ExecEntry } from './kubeconfig';
import type { Credentials, SignInOptions } from './sign-in';

export async function runExecPlugin(
  exec: ExecEntry,
  cluster: ClusterEntry,
  options: SignInOptions,
): Promise<Credentials> {
  const interactive = options.terminal && exec.interactiveMode !== 'Never';
  const request = {
    kind: 'ExecCredential',
    apiVersion: exec.apiVersion ?? 'client.authentication.k8s.io/v1beta1',
    spec: { cluster: exec.provideClusterInfo ? clusterInfo(cluster) : undefined, interactive },
  };
  const env = {
    ...options.env,
    ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value ?? ''])),
    KUBERNETES_EXEC_INFO: JSON.stringify(request),
  };
  const output = await new Promise<string>((resolve, reject) => {
    const child = spawn(exec.command, exec.args ?? [], {
      env,
      signal: options.signal,
      stdio: [interactive ? 'inherit' : 'ignore', 'pipe', options.terminal ? 'inherit' : 'pipe'],
    });
    let stdout = '';
    child.stdout?.setEncoding('utf8').on('data', (text: string) => (stdout += text));
    // This is where a plugin says which page to open, and why it failed.
    child.stderr?.setEncoding('utf8').on('data', options.print);
    child.on('error', ({ code, message }: NodeJS.ErrnoException) => {
      // A program that the plugin started may hold the pipes open, and with them this process.
      for (const pipe of [child.stdout, child.stderr]) pipe?.destroy();
      child.unref();
      const hint = exec.installHint ? `\n  ${exec.installHint.trim()}` : '';
      reject(new Error(code === 'ENOENT' ? `its exec plugin ${exec.command} is not installed.${hint}` : message));
    });
    child.on('close', (status, signal) => {
      if (status === 0) resolve(stdout);
      else reject(new Error(`its exec plugin ${exec.command} ended with ${signal ?? `status ${status}`}`));
    });
  });
  return credentialsIn(output, exec.command);
}

function clusterInfo(cluster: ClusterEntry): object {
  return {
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'],
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'] || undefined,
    'certificate-authority-data': certificateAuthority(cluster)?.toString('base64'),
    'proxy-url': cluster['proxy-url'],
    config: cluster.extensions?.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension ?? null,
  };
}

function credentialsIn(output: string, command: string): Credentials {
  let answer: unknown;
  try {
    answer = JSON.parse(output);
  } catch {
    // The parser's own message would quote the output, which may be a token.
    throw new Error(`its exec plugin ${command} did not print JSON`);
  }
  const field = (name: string) => textAt(answer, 'status', name) || undefined;
  const [token, cert, key] = [field('token'), field('clientCertificateData'), field('clientKeyData')];
  if (!token && !(cert && key)) {
    throw new Error(`its exec plugin ${command} gave neither a token nor a certificate with its key`);
  }
  const expires = Date.parse(field('expirationTimestamp') ?? '') || Infinity;
  return { authorization: token && `Bearer ${token}`, cert, key, expires };
}
