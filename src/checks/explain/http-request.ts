/** One request that a user asks about, and what a policy's expressions make of it. */
import { UmbrellaError } from '../../core/finding';
import { compile } from '../cel/compile';
import { LiteralMap, Mapping, RuleError, Unsupported, type Value } from '../cel/values';

export interface HttpRequest {
  readonly method: string;
  readonly url: URL;
  /** By name, in lower case. */
  readonly headers: ReadonlyMap<string, string>;
}

/** @param line a method and a URL, or only a URL for GET */
export function parseRequest(line: string, headers: Iterable<readonly [string, string]>): HttpRequest {
  const [, method = 'GET', address = ''] = /^(?:([A-Za-z]+)\s+)?(https?:\/\/\S+)$/i.exec(String(line).trim()) ?? [];
  if (!URL.canParse(address)) {
    throw new UmbrellaError(
      `${line} is not a request\n  Write a method and a whole URL: 'GET https://api.example.com/orders'.`,
    );
  }
  const joined = new Map<string, string>();
  for (const [written, value] of headers) {
    const name = written.toLowerCase();
    joined.set(name, joined.has(name) ? `${joined.get(name)},${value}` : value);
  }
  return { method: method.toUpperCase(), url: new URL(address), headers: joined };
}

/** The host that the gateway routes by, with no port. A `Host` header replaces the URL's. */
export const hostOf = ({ url, headers }: HttpRequest): string =>
  (headers.get('host') ?? url.host).toLowerCase().replace(/:\d+$/, '');

/** Attributes of which only some are known offline. */
class PartlyKnown extends Mapping {
  constructor(private readonly known: ReadonlyMap<Value, Value> = new Map()) {
    super();
  }

  keys(): never {
    throw new Unsupported('not all attributes are known');
  }

  get(key: Value): Value {
    const value = this.known.get(key);
    if (value === undefined) throw new Unsupported(`${String(key)} is known only to the gateway`);
    return value;
  }
}

/** Headers that a client or the gateway adds unasked, so that leaving one out of the question does not make it absent. */
const IMPLICIT_HEADER = /^(:|x-forwarded-|x-envoy-|x-request-id$|user-agent$)/;

class Headers extends LiteralMap {
  override get(key: Value): Value | undefined {
    const value = super.get(key);
    if (value === undefined && IMPLICIT_HEADER.test(String(key))) throw new Unsupported('the header is not known');
    return value;
  }
}

function attributesOf({ method, url, headers }: HttpRequest): Mapping {
  return new PartlyKnown(
    new Map<Value, Value>([
      ['method', method],
      ['scheme', url.protocol.slice(0, -1)],
      ['host', headers.get('host') ?? url.host],
      ['path', url.pathname + url.search],
      ['url_path', url.pathname],
      ['query', url.search.slice(1)],
      ['headers', new Headers(headers)],
    ]),
  );
}

/** `unknown` when it needs more than the request, such as the caller's identity. `error` when it fails, as on a missing header. */
export function evaluate(source: string, request: HttpRequest): { value: Value } | 'unknown' | 'error' {
  try {
    return { value: compile(source, ['request', 'auth']).run([attributesOf(request), new PartlyKnown()]) };
  } catch (error) {
    if (error instanceof Unsupported) return 'unknown';
    if (error instanceof RuleError) return error.message.startsWith('no such key') ? 'error' : 'unknown';
    throw error;
  }
}
