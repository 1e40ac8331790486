import { Agent, request } from 'node:https';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Answer {
  readonly status: number;
  /** Parsed when it is JSON. */
  readonly body: any;
  readonly warnings: readonly string[];
}

export interface RequestOptions {
  /** @default a merge patch for PATCH, else JSON */
  readonly contentType?: string;
  readonly headers?: Record<string, string>;
}

/** Plain HTTPS to a test API server as its administrator: far cheaper than starting kubectl. */
export class Api {
  private readonly agent: Agent;
  private closed = false;

  constructor(
    readonly server: string,
    readonly ca: string,
    readonly token: string,
  ) {
    this.agent = new Agent({ ca, keepAlive: true, maxFreeSockets: 32 });
  }

  /** Never throws for an HTTP status. */
  readonly request = (method: string, path: string, body?: unknown, options: RequestOptions = {}): Promise<Answer> =>
    new Promise((resolve, reject) => {
      const text = body === undefined || typeof body === 'string' ? body : JSON.stringify(body);
      const headers = {
        authorization: `Bearer ${this.token}`,
        'content-type': options.contentType ?? `application/${method === 'PATCH' ? 'merge-patch+json' : 'json'}`,
        'content-length': Buffer.byteLength(text ?? ''),
        ...options.headers,
      };
      request(this.server + path, { method, agent: this.agent, headers }, (response) => {
        let answer = '';
        response.setEncoding('utf8').on('data', (chunk) => (answer += chunk));
        response.on('error', reject).on('end', () =>
          resolve({
            status: response.statusCode ?? 0,
            body: answer && response.headers['content-type']?.includes('json') ? JSON.parse(answer) : answer,
            warnings: response.headersDistinct.warning ?? [],
          }),
        );
      })
        .on('error', reject)
        .end(text);
    });

  /** Reports each object of a collection, then each change, across restarts. Returns what ends it. */
  watch(path: string, onEvent: (type: 'ADDED' | 'MODIFIED' | 'DELETED', object: any) => void): () => void {
    let stopped = false;
    let abort: (() => void) | undefined;
    const once = () =>
      new Promise<unknown>((resolve) => {
        const options = { agent: this.agent, headers: { authorization: `Bearer ${this.token}` } };
        const call = request(`${this.server}${path}?watch=1&resourceVersion=0`, options, (response) => {
          if (response.statusCode !== 200) return void response.resume();
          createInterface({ input: response })
            .on('error', resolve)
            .on('line', (line) => {
              const event = line.endsWith('}') ? JSON.parse(line) : undefined;
              if (event && event.type !== 'ERROR' && !stopped) onEvent(event.type, event.object);
            });
        });
        abort = () => call.destroy();
        call.on('error', resolve).on('close', resolve).end();
      });
    void (async () => {
      while (!stopped && !this.closed) {
        await once();
        await sleep(250, undefined, { ref: false });
      }
    })();
    return () => {
      stopped = true;
      abort?.();
    };
  }

  close(): void {
    this.closed = true;
    this.agent.destroy();
  }
}
