import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface TlsSecret {
  kind: 'Secret';
  metadata: { name: string };
  stringData: Record<'tls.crt' | 'tls.key' | 'ca.crt', string>;
}

export const hoursOf = (duration: string) => Number(/^(\d+)h/.exec(duration)![1]);

/** Runs openssl among some files. */
export function openssl(args: readonly string[], files: Record<string, string>): string {
  const dir = mkdtempSync(join(tmpdir(), 'umbrella-openssl-'));
  try {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), text);
    return execFileSync('openssl', args, { cwd: dir, encoding: 'utf8', stdio: 'pipe' });
  } finally {
    rmSync(dir, { recursive: true });
  }
}

/** Stands in for cert-manager: it fills the Secret of each Certificate, from nothing but the manifests. */
export class Issuer {
  readonly secrets = new Map<string, TlsSecret>();

  constructor(private readonly objects: readonly any[]) {
    for (const { kind, spec } of objects) if (kind === 'Certificate') this.get(spec.secretName);
  }

  get(name: string): TlsSecret['stringData'] {
    return this.secrets.get(name)?.stringData ?? this.renew(name);
  }

  renew(name: string): TlsSecret['stringData'] {
    const { spec } = this.objects.find((object) => object.kind === 'Certificate' && object.spec.secretName === name);
    const issuer = this.objects.find(
      ({ kind, metadata }) => kind === 'Issuer' && metadata.name === spec.issuerRef.name,
    );
    const parent = issuer.spec.ca && this.get(issuer.spec.ca.secretName);
    const { algorithm, size, rotationPolicy } = spec.privateKey;
    if (algorithm !== 'ECDSA') throw new Error(`${algorithm} is not supported here.`);
    const fresh = generateKeyPairSync('ec', { namedCurve: `P-${size}` }).privateKey.export({
      type: 'pkcs8',
      format: 'pem',
    });
    const key = (rotationPolicy === 'Never' && this.secrets.get(name)?.stringData['tls.key']) || String(fresh);

    const names = [
      ...(spec.dnsNames ?? []).map((host: string) => `DNS:${host}`),
      ...(spec.ipAddresses ?? []).map((address: string) => `IP:${address}`),
    ];
    const extensions = [
      `basicConstraints=critical,CA:${spec.isCA ? 'TRUE' : 'FALSE'}`,
      `keyUsage=critical,digitalSignature${spec.isCA ? ',keyCertSign' : ''}`,
      ...(spec.usages?.includes('server auth') ? ['extendedKeyUsage=serverAuth'] : []),
      ...(names.length > 0 ? [`subjectAltName=critical,${names.join(',')}`] : []),
    ];
    const subject = spec.commonName ? `/O=${spec.subject.organizations[0]}/CN=${spec.commonName}` : '/';
    const certificate = openssl(
      [
        ...[
          'req',
          '-x509',
          '-config',
          'none',
          '-key',
          'key',
          '-subj',
          subject,
          '-days',
          `${hoursOf(spec.duration) / 24}`,
        ],
        ...(parent ? ['-CA', 'ca', '-CAkey', 'ca-key'] : []),
        ...extensions.flatMap((extension) => ['-addext', extension]),
      ],
      { none: '', key, ...(parent && { ca: parent['tls.crt'], 'ca-key': parent['tls.key'] }) },
    );
    const stringData = { 'tls.crt': certificate, 'tls.key': key, 'ca.crt': parent?.['tls.crt'] ?? certificate };
    this.secrets.set(name, { kind: 'Secret', metadata: { name }, stringData });
    return stringData;
  }
}
