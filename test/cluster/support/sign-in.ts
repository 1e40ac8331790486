/** Stand-ins on loopback for an API server and for proxies, which record what a client presents. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import * as net from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import type { TLSSocket } from 'node:tls';
import { scratch } from '../../support/cli';
import { run } from '../../support/processes';

/** A root, an intermediate below it, a server certificate below that, and the client `alice`, as NAME.crt and NAME.key. */
export async function makeCertificates(): Promise<Record<string, string>> {
  const cwd = scratch();
  const leaf = 'basicConstraints=CA:FALSE';
  const files: Record<string, string> = {};
  for (const [name, issuer, ...extensions] of [
    ['root', '', 'basicConstraints=critical,CA:TRUE'],
    ['intermediate', 'root', 'basicConstraints=critical,CA:TRUE'],
    ['server', 'intermediate', leaf, 'subjectAltName=IP:127.0.0.1,IP:0.0.0.0,DNS:cluster.test'],
    ['alice', 'root', leaf],
  ]) {
    const args = `req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name} -keyout ${name}.key -out ${name}.crt`;
    const signing = issuer ? ['-CA', `${issuer}.crt`, '-CAkey', `${issuer}.key`] : [];
    await run('openssl', [...args.split(' '), ...signing, ...extensions.flatMap((each) => ['-addext', each!])], {
      cwd,
    });
    for (const file of [`${name}.crt`, `${name}.key`]) files[file] = readFileSync(join(cwd, file), 'utf8');
  }
  return files;
}

export type Ports = Record<'https' | 'http' | 'proxy' | 'tlsProxy' | 'socks', number>;

export class Recorder {
  /** What was presented since it was last reset. */
  seen: Record<string, unknown> = {};
  readonly ports = {} as Ports;
  private readonly servers: net.Server[] = [];
  private readonly sockets = new Set<net.Socket>();

  async start(files: Record<string, string>): Promise<void> {
    const tls = { key: files['server.key'], cert: files['server.crt']! + files['intermediate.crt'] };
    const servers = {
      https: https.createServer(
        { ...tls, ca: files['root.crt'], requestCert: true, rejectUnauthorized: false },
        this.answer,
      ),
      http: http.createServer(this.answer),
      proxy: http.createServer(this.answer).on('connect', this.tunnel),
      tlsProxy: https.createServer(tls).on('connect', this.tunnel),
      socks: net.createServer(this.socks),
    };
    for (const [name, server] of Object.entries<net.Server>(servers)) {
      this.servers.push(server.on('connection', (socket) => this.sockets.add(socket.on('error', () => undefined))));
      await once(server.listen(0, '127.0.0.1'), 'listening');
      this.ports[name as keyof Ports] = (server.address() as net.AddressInfo).port;
    }
  }

  stop(): void {
    for (const server of this.servers) server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private readonly answer = (
    { headersDistinct, socket, url = '' }: http.IncomingMessage,
    response: http.ServerResponse,
  ) => {
    for (const [name, values = []] of Object.entries(headersDistinct)) {
      if (/^(authorization|impersonate-)/.test(name))
        this.seen[name] = Buffer.from(values.join('|'), 'latin1').toString();
    }
    const certificate = (socket as TLSSocket).getPeerCertificate?.().subject?.CN;
    if (certificate) this.seen.certificate = certificate;
    if (!url.startsWith('/version')) this.seen.url = url.replace(/\?.*/, '');
    response.writeHead(this.seen.authorization === 'Bearer revoked' ? 401 : 200, {
      'content-type': 'application/json',
    });
    response.end('{}');
  };

  private readonly tunnel = ({ url = '', headers }: http.IncomingMessage, socket: Duplex) => {
    const login = atob(headers['proxy-authorization']?.replace('Basic ', '') ?? '');
    if (login.endsWith(':wrong')) return void socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    this.relay(socket, (login && `${login}@`) + url.replace(/:\d+$/, ''));
  };

  /** SOCKS5 with no authentication, for a target that is given by name. */
  private readonly socks = (socket: net.Socket) => {
    socket.once('data', () => {
      socket.write(Buffer.from([5, 0]));
      socket.once('data', (request: Buffer) => {
        socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
        this.relay(socket, request.subarray(5, -2).toString());
      });
    });
  };

  /** Whatever the target, the proxies lead to the HTTPS server here. */
  private relay(socket: Duplex, target: string): void {
    this.seen.proxied = target;
    const onward = net.connect(this.ports.https, '127.0.0.1').on('error', () => undefined);
    socket
      .on('error', () => undefined)
      .pipe(onward)
      .pipe(socket);
  }
}
