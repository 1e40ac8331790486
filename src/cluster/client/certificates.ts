/** Reads a kubeconfig's certificates, and decides whom to trust. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import * as tls from 'node:tls';
import type { ClusterEntry, Environment } from './kubeconfig';

/** A kubeconfig gives each certificate or key as a path or as base64. */
export function fileOrData(file: string | undefined, data: string | undefined): Buffer | undefined {
  if (file) return readFileSync(file);
  return data ? Buffer.from(data, 'base64') : undefined;
}

export function certificateAuthority(cluster: ClusterEntry): Buffer | undefined {
  return fileOrData(cluster['certificate-authority'], cluster['certificate-authority-data']);
}

/** Where Debian, Red Hat, SUSE, and Alpine or macOS keep their bundle. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const SYSTEM_FOLDERS = ['/etc/ssl/certs', '/etc/pki/tls/certs'];

/** The authorities for a cluster that names none: the system's, as kubectl finds them, and Node's own. */
export function systemAuthorities(env: Environment): string[] {
  const folders = env.SSL_CERT_DIR ? env.SSL_CERT_DIR.split(delimiter) : SYSTEM_FOLDERS;
  const files = [
    env.SSL_CERT_FILE || SYSTEM_BUNDLES.find((file) => existsSync(file)),
    env.NODE_EXTRA_CA_CERTS,
    ...folders.flatMap((folder) => ifReadable(() => readdirSync(folder).map((name) => join(folder, name)))),
  ];
  const fromFiles = files.flatMap((file) =>
    ifReadable(
      () =>
        (file && readFileSync(file, 'utf8').match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g)) || [],
    ),
  );
  // From 22.15 on, Node can read the stores of macOS and Windows, which are not files.
  const fromStore = (tls as { getCACertificates?: (type: string) => string[] }).getCACertificates?.('system') ?? [];
  return [...new Set([...tls.rootCertificates, ...fromFiles, ...fromStore])];
}

function ifReadable(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}
