import * as http from 'node:http';
import * as https from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { UmbrellaError } from '../../core/finding';
import type { Connection } from './connection';
import { textAt } from '../objects';
import { concealed } from '../secrets';

/** The server reads an applied object as YAML, which refuses or folds these where JSON takes them as they are. */
const NOT_IN_YAML = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;

export interface Request {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly path: string;
  readonly body?: unknown;
  readonly contentType?: string;
  readonly accept?: string;
  /** What it does, for messages, such as `apply Service default/api`. */
  readonly action: string;
  /** Runs before each attempt, and stops the request by throwing. */
  readonly guard?: () => Promise<void>;
}

/** One try at a request, which is given up after `within` milliseconds. */
type Attempt = Request & { readonly within?: number };

export interface Response {
  readonly status: number;
  readonly headers: http.IncomingHttpHeaders;
  readonly body: unknown;
}

/** The API server's refusal of one request. */
export class ApiError extends UmbrellaError {
  constructor(
    readonly status: number,
    readonly reason: string,
    action: string,
  ) {
    super(`Cannot ${action}: ${reason}`, 1);
  }
}

export function refused(error: unknown, ...statuses: readonly number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

/** The API server gives up on a request after a minute, so a connection that is silent for longer is dead. */
const LONGEST_SILENCE = 70_000;
/** A short `--timeout` is meant for waits, and must not fail a request that a healthy server is answering. */
const LEAST_PATIENCE = 5000;
/** What the last retry gets, so that it ends with the server's reason and not with a timeout. */
const SHORTEST_ATTEMPT = 1000;
/** Node fires a longer timer at once. */
const LONGEST_TIMER = 2 ** 31 - 1;
/** Server-side apply reports a manifest that does not fit the schema as an internal error. */
const MISFIT = /failed to (create typed (patch|live)|convert new) object(?!.*conversion webhook)/s;
/** Retries that end sooner than this are not worth a line. */
const QUIET_RETRIES = 2000;
/** The API server gives each answer this header, but a proxy may drop it. */
const AUDIT_ID = 'audit-id';
const PASSING = /^(ECONN|EPIPE|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|EAI_AGAIN|ERR_STREAM_PREMATURE_CLOSE)/;

const withCode = (message: string, code?: string): Error => Object.assign(new Error(message), { code });

function headersOf(credentials: https.RequestOptions, accept = 'application/json'): http.OutgoingHttpHeaders {
  return { ...(credentials.headers as http.OutgoingHttpHeaders), accept, 'user-agent': 'umbrella' };
}

/**
 * Leaves out a last line that was cut short. `readline` would not, and once its reader has left it raises the
 * connection's error where nobody listens, which ends the process.
 */
async function* wholeLines(response: http.IncomingMessage): AsyncGenerator<string> {
  let begun = '';
  for await (const chunk of response.setEncoding('utf8') as AsyncIterable<string>) {
    const lines = chunk.split('\n');
    lines[0] = begun + lines[0];
    begun = lines.pop() ?? '';
    yield* lines;
  }
}

/** HTTP to one API server, with backoff on throttling, 5xx answers and dropped connections. */
export class Transport {
  private reached = false;
  /** Whether an answer has had an Audit-Id. */
  private audited = false;
  private skew = 0;

  /**
   * @param patience how long one request is tried for, in milliseconds.
   * @param retrying is told why a request that keeps failing is tried again.
   */
  constructor(
    readonly connection: Connection,
    private readonly patience: number,
    private readonly retrying?: (line: string) => void,
  ) {}

  /** The time by the API server's clock, to within a second. */
  now(): number {
    return Date.now() + this.skew;
  }

  async request(request: Request): Promise<unknown> {
    const started = Date.now();
    const deadline = started + Math.max(this.patience, LEAST_PATIENCE);
    const send = (next: Request) => this.send({ ...next, within: Math.max(deadline - Date.now(), SHORTEST_ATTEMPT) });
    const ask = (path: string) => send({ method: 'GET', path, action: request.action });
    let [renewed, dropped] = [false, false];
    for (let attempt = 0; ; attempt++) {
      await request.guard?.();
      let pause = Math.min(100 * 2 ** attempt, 3000) * (0.5 + Math.random() / 2);
      let failure: UmbrellaError;
      try {
        // An API server that is still starting answers 403 and 404 for things that exist.
        const probe = dropped ? await ask('/readyz') : undefined;
        const response = probe && probe.status >= 429 ? probe : await send(request);
        if (await this.isStray404(response, () => ask('/version')))
          throw withCode('something else, such as a load balancer, answered 404', 'ECONNREFUSED');
        const { status, headers, body } = response;
        this.reached = true;
        this.audited ||= AUDIT_ID in headers;
        if (headers.date) this.skew = Date.parse(headers.date) - Date.now();
        if (status >= 200 && status < 300) return body;
        const message = textAt(body, 'message') ?? `the API server answered ${status}`;
        const reason = request.body && /\/secrets\//.test(request.path) ? concealed(message, request.body) : message;
        failure = new ApiError(MISFIT.test(message) ? 422 : status, reason, request.action);
        if (status === 401 && !renewed) {
          renewed = true;
          await this.signIn(true);
          continue;
        }
        if (MISFIT.test(message) || (status !== 429 && status < 500)) throw failure;
        pause = Math.max(pause, 1000 * Math.min(Number(headers['retry-after']) || 0, 30));
      } catch (error) {
        if (error instanceof UmbrellaError) throw error;
        const { code = '', message } = error as NodeJS.ErrnoException;
        const { server, context, proxy } = this.connection;
        failure = new UmbrellaError(
          `Cannot reach ${server} (context "${context}")${proxy ? ` through the proxy ${proxy}` : ''} to ${request.action}: ${message || code}\n  Check the cluster and the kubeconfig, then run the command again.`,
          1,
        );
        // An address that has never answered is more likely wrong than restarting.
        if (!PASSING.test(code) || (!this.reached && attempt >= 3)) throw failure;
        dropped = true;
      }
      const spent = Date.now() - started;
      if (spent + pause > this.patience) throw failure;
      if (spent > QUIET_RETRIES) this.retrying?.(`Trying again. ${failure.message.split('\n')[0]}`);
      await sleep(pause);
    }
  }

  /** Each JSON line of an answer that goes on, as a watch's does. It is not retried, and ends when the connection does. */
  async *stream({ path, accept, action }: Omit<Request, 'method'>, signal: AbortSignal): AsyncGenerator<unknown> {
    const credentials = await this.signIn();
    if (signal.aborted) return;
    const call = this.open(path, { ...credentials, headers: headersOf(credentials, accept) });
    let leave = (): void => undefined;
    const answer = new Promise<http.IncomingMessage | undefined>((resolve, reject) => {
      leave = () => {
        resolve(undefined);
        call.destroy();
      };
      // The API server sends a bookmark every minute, so a silent connection is dead.
      call.on('timeout', leave).on('response', resolve).on('error', reject).end();
    });
    // A request that waits for a proxy has no socket yet, and so no timeout.
    const timer = setTimeout(leave, LONGEST_SILENCE);
    // Given the signal itself, a request whose answer has just ended raises the abort where nobody listens.
    signal.addEventListener('abort', leave);
    try {
      const response = await answer.finally(() => clearTimeout(timer));
      if (!response) return;
      const { statusCode: status = 0 } = response;
      if (status === 401) await this.signIn(true);
      if (status !== 200) throw new ApiError(status, `the API server answered ${status}`, action);
      for await (const line of wholeLines(response)) yield JSON.parse(line);
    } catch (error) {
      if (!PASSING.test((error as NodeJS.ErrnoException).code ?? '')) throw error;
    } finally {
      signal.removeEventListener('abort', leave);
      call.destroy();
    }
  }

  /** A load balancer that has lost its route answers 404. Read as "nothing is there", that makes a removal look safe. */
  private async isStray404({ status, headers, body }: Response, askVersion: () => Promise<Response>): Promise<boolean> {
    if (status !== 404 || AUDIT_ID in headers || textAt(body, 'kind') === 'Status') return false;
    if (this.audited) return true;
    // For an unknown API group, the API server's own 404 is plain text too. But it always has a version.
    const version = await askVersion();
    return version.status === 404 || AUDIT_ID in version.headers;
  }

  private open(
    path: string,
    options: https.RequestOptions,
    onResponse?: (response: http.IncomingMessage) => void,
  ): http.ClientRequest {
    const url = this.connection.server + path;
    return (/^http:/i.test(url) ? http : https).request(url, { ...options, timeout: LONGEST_SILENCE }, onResponse);
  }

  /** An exec plugin that asks for a code may wait for ever. */
  private signIn(renew?: boolean): Promise<https.RequestOptions> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(
        () => {
          const cause = `Cannot sign in to context "${this.connection.context}": its exec plugin did not answer in time.`;
          reject(new UmbrellaError(`${cause}\n  If it waits for you, sign in with kubectl first.`, 1));
        },
        Math.min(this.patience, LONGEST_TIMER),
      );
      void this.connection
        .credentials(renew)
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    });
  }

  protected async send({
    method,
    path,
    body,
    contentType,
    accept,
    within = this.patience,
  }: Attempt): Promise<Response> {
    const credentials = await this.signIn();
    const text = body === undefined ? '' : JSON.stringify(body).replace(NOT_IN_YAML, escaped);
    const headers = {
      ...headersOf(credentials, accept),
      ...(text && { 'content-type': contentType ?? 'application/json', 'content-length': Buffer.byteLength(text) }),
    };
    let timer: NodeJS.Timeout | undefined;
    return new Promise<Response>((resolve, reject) => {
      const call = this.open(path, { ...credentials, method, headers }, (response) => {
        const chunks: Buffer[] = [];
        response.on('data', (chunk: Buffer) => chunks.push(chunk)).on('error', reject);
        response.on('end', () => {
          const { statusCode: status = 0, headers } = response;
          try {
            resolve({ status, headers, body: JSON.parse(Buffer.concat(chunks).toString()) });
          } catch {
            if (status >= 300 || path === '/readyz') resolve({ status, headers, body: undefined });
            else reject(new Error('the answer is not JSON, so this is no Kubernetes API server'));
          }
        });
      });
      // A request that has no socket yet reports nothing when it is destroyed.
      const fail = (message: string, code?: string) => {
        reject(withCode(message, code));
        call.destroy();
      };
      const giveUp = () => fail('no answer in time', 'ETIMEDOUT');
      timer = setTimeout(giveUp, Math.min(within, LONGEST_TIMER));
      // The proxy's refusal would otherwise pass for the API server's.
      call.on('proxyConnect', ({ statusCode }: { statusCode: number }) => {
        if (statusCode !== 200)
          fail(`the proxy answered ${statusCode}`, statusCode >= 500 ? 'ECONNREFUSED' : undefined);
      });
      // Sent with a string, the headers would take on its encoding.
      call.on('timeout', giveUp).on('error', reject).end(Buffer.from(text));
    }).finally(() => clearTimeout(timer));
  }
}
