import { generateKeyPairSync, sign } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer as createHttp } from 'node:http';
import { createServer as createHttps } from 'node:https';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openssl } from '../../components/trustee/issuer';

export const VERIFIER_HOST = 'nras.test';
/** Trustee asks this host for the keys, whatever `verifierUrl` says. */
export const KEYS_HOST = 'nras.attestation.nvidia.com';

/**
 * Stands in for NVIDIA's remote attestation service. It poses as an HTTPS proxy, and answers every tunnel itself, so
 * nothing leaves this machine. It verifies nothing: a device's evidence is the claims that it is to get, as JSON.
 */
export async function startNras() {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-384' });
  const names = `subjectAltName=DNS:${VERIFIER_HOST},DNS:${KEYS_HOST}`;
  const command = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=mock -keyout - -addext ${names} -addext basicConstraints=critical,CA:FALSE`;
  const [key, cert] = openssl(command.split(' '), {}).split(/(?=-----BEGIN CERTIFICATE)/);
  const dir = mkdtempSync(join(tmpdir(), 'umbrella-nras-'));
  chmodSync(dir, 0o755);
  writeFileSync(join(dir, 'root.crt'), cert!);

  function jwt(claims: object): string {
    const now = Math.floor(Date.now() / 1000);
    const parts = [
      { alg: 'ES384', kid: 'mock' },
      { iss: 'mock', iat: now, nbf: now, exp: now + 600, ...claims },
    ];
    const body = parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
    const signature = sign('sha384', Buffer.from(body), { key: privateKey, dsaEncoding: 'ieee-p1363' });
    return `${body}.${signature.toString('base64url')}`;
  }

  const requests: string[] = [];
  const service = createHttps({ key, cert }, async (request, response) => {
    requests.push(`${request.headers.host}${request.url}`);
    if (request.method === 'GET') {
      return response.end(JSON.stringify({ keys: [{ ...publicKey.export({ format: 'jwk' }), kid: 'mock' }] }));
    }
    const [{ evidence }] = JSON.parse((await request.toArray()).join('')).evidence_list;
    const { 'x-nvidia-overall-att-result': overall, ...claims } = JSON.parse(evidence);
    return response.end(
      JSON.stringify([['JWT', jwt({ 'x-nvidia-overall-att-result': overall })], { device: jwt(claims) }]),
    );
  });
  const proxy = createHttp().on('connect', (_, socket) => {
    socket.on('error', () => undefined).write('HTTP/1.1 200 OK\r\n\r\n');
    service.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (proxy.address() as AddressInfo).port,
    rootFile: join(dir, 'root.crt'),
    requests,
    stop(): void {
      proxy.close();
      rmSync(dir, { recursive: true });
    },
  };
}
