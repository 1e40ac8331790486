import { isIPv4, isIPv6 } from 'node:net';

// Text as Go's standard library and Kubernetes read it. Each function gives undefined where they give an error.

const NANOSECONDS: Readonly<Record<string, bigint>> = {
  ns: 1n,
  us: 1000n,
  µs: 1000n,
  μs: 1000n,
  ms: 1_000_000n,
  s: 1_000_000_000n,
  m: 60_000_000_000n,
  h: 3_600_000_000_000n,
};

/** `time.ParseDuration`, in nanoseconds. */
export function parseDuration(text: string): bigint | undefined {
  if (/^[-+]?0$/.test(text)) return 0n;
  if (!/^[-+]?((\d+(\.\d*)?|\.\d+)(ns|[uµμ]s|ms|s|m|h))+$/.test(text)) return undefined;
  let total = 0n;
  for (const [, whole = '', fraction = '', unit = ''] of text.matchAll(/(\d*)\.?(\d*)(ns|[uµμ]s|ms|s|m|h)/g)) {
    total += (BigInt(whole + fraction) * (NANOSECONDS[unit] ?? 0n)) / 10n ** BigInt(fraction.length);
  }
  const signed = text.startsWith('-') ? -total : total;
  return BigInt.asIntN(64, signed) === signed ? signed : undefined;
}

export function isDate(text: string): boolean {
  const time = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) : NaN;
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(text);
}

/** An RFC 3339 time, in nanoseconds since 1970. */
export function parseTime(text: string): bigint | undefined {
  const [, date = '', clock, fraction = '', zone] =
    /^(.{10})T((?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d)(?:[.,](\d+))?(Z|[-+]\d\d:\d\d)$/.exec(text) ?? [];
  const time = isDate(date) ? Date.parse(`${date}T${clock}${zone}`) : NaN;
  return Number.isNaN(time) ? undefined : BigInt(time) * 1_000_000n + BigInt(fraction.padEnd(9, '0').slice(0, 9));
}

/** The parts of a URL that Kubernetes' CEL library exposes. */
export interface Url {
  readonly scheme: string;
  readonly host: string;
  readonly path: string;
  readonly query: string;
}

const BAD_ESCAPE = /%(?![\da-f]{2})/i;

function isHost(host: string): boolean {
  const [, address, port = ''] = /^\[(.*)\](.*)$/.exec(host) ?? [];
  if (host.startsWith('['))
    return address !== undefined && isIPv6(address.split('%25')[0] ?? '') && /^(:\d*)?$/.test(port);
  if (host.includes(':') && !/:\d*$/.test(host)) return false;
  return /^([\w.~!$&'()*+,;=:[\]<>"\u0080-\uffff-]|%25|%[89a-f][\da-f])*$/i.test(host);
}

/** `url.ParseRequestURI`: an absolute URL or an absolute path. */
export function parseUrl(text: string): Url | undefined {
  // eslint-disable-next-line no-control-regex
  if (/[\0-\x1f\x7f]/.test(text)) return undefined;
  if (text === '*') return { scheme: '', host: '', path: '*', query: '' };
  const [, scheme = '', rest = '', query = ''] = /^(?:([a-z][a-z\d+.-]*):)?([^?]*)\??(.*)$/is.exec(text) ?? [];
  const url = { scheme: scheme.toLowerCase(), host: '', path: '', query: query.replace(/#.*/s, '') };
  if (!rest.startsWith('/')) return scheme ? url : undefined;
  const [, user = '', host = '', path = rest] = (scheme && /^\/\/(?:([^/]*)@)?([^/]*)(.*)$/s.exec(rest)) || [];
  if (!isHost(host) || !/^[\w.:~!$&'()*+,;=%@-]*$/.test(user) || BAD_ESCAPE.test(user) || BAD_ESCAPE.test(path)) {
    return undefined;
  }
  return path.includes('#') ? { ...url, host, path: path.replace(/#.*/s, ''), query: '' } : { ...url, host, path };
}

/** An IP address as a number of 32 or 128 bits. */
export interface Address {
  readonly bits: 32 | 128;
  readonly value: bigint;
}

/** `netip.ParseAddr`, with no zone. */
export function parseAddress(text: string): Address | undefined {
  if (isIPv4(text)) return { bits: 32, value: text.split('.').reduce((sum, part) => (sum << 8n) + BigInt(part), 0n) };
  if (!isIPv6(text) || text.includes('%')) return undefined;
  const [head = [], tail = []] = new URL(`http://[${text}]`).hostname
    .slice(1, -1)
    .split('::')
    .map((half) => half.split(':').filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail];
  return { bits: 128, value: groups.reduce((sum, group) => (sum << 16n) + BigInt(`0x${group}`), 0n) };
}

const QUANTITY = /^([-+]?)(\d*)\.?(\d*)(?:([KMGTPE])i|([numkMGTPE])|[eE]([-+]?\d{1,3}))?$/;

/** A resource quantity, in billionths. */
export function parseQuantity(text: string): bigint | undefined {
  const [match, sign, whole = '', fraction = '', binary, decimal, exponent = '0'] = QUANTITY.exec(text) ?? [];
  if (!match) return undefined;
  const power = (decimal ? 3 * 'num kMGTPE'.indexOf(decimal) : 9 + Number(exponent)) - fraction.length;
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(binary ? 'KMGTPE'.indexOf(binary) + 1 : 0);
  const scale = 10n ** BigInt(Math.abs(power));
  const size = power >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  return sign === '-' ? -size : size;
}

/** A string's length as Go and CEL count it. */
export function runeCount(text: string): number {
  return /[\ud800-\udbff]/.test(text) ? [...text].length : text.length;
}
