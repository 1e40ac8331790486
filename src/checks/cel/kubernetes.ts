import { type Address, parseAddress, parseQuantity, parseUrl, type Url } from '../lib/go';
import { asName, isDnsLabel, isDnsSubdomain, isLabelValue, isQualifiedName } from '../lib/names';
import { hasFormat } from '../schema/formats';
import { type Overload, overload } from './overload';
import { compare, fail, LiteralMap, none, Opaque, optional, type Value } from './values';

// The libraries that Kubernetes adds to CEL: URLs, addresses, quantities, versions and named formats.

/** `isX(text)`, and `x(text)`, which fails where that is false. */
function parser(type: string, test: string, parse: (text: string) => Value | undefined): Overload[] {
  return [
    overload(test, ['string'], (text) => parse(text) !== undefined),
    overload(
      type,
      ['string'],
      (text) => new Opaque(type, parse(text) ?? fail(`${JSON.stringify(text)} is not a valid ${type}`)),
    ),
  ];
}

function ordering<T extends 'quantity' | 'semver'>(type: T, order: (a: Opaque, b: Opaque) => number): Overload[] {
  return [
    overload('compareTo', [type, type], (a, b) => BigInt(order(a, b))),
    overload('isLessThan', [type, type], (a, b) => order(a, b) < 0),
    overload('isGreaterThan', [type, type], (a, b) => order(a, b) > 0),
  ];
}

const URL_PARTS: Readonly<Record<string, (url: Url) => Value>> = {
  getScheme: (url) => url.scheme,
  getHost: (url) => url.host,
  getHostname: (url) => url.host.replace(/:\d*$/, '').replace(/^\[(.*)\]$/, '$1'),
  getPort: (url) => /:(\d*)$/.exec(url.host)?.[1] ?? '',
  getEscapedPath: (url) => url.path.replace(/[^%[\]]+/g, (part) => encodeURI(part)),
  getQuery: (url) => {
    const query = new URLSearchParams(url.query);
    return new LiteralMap([...query.keys()].map((key) => [key, query.getAll(key)]));
  },
};

function formatAddress({ bits, value }: Address): string {
  const parts =
    value
      .toString(16)
      .padStart(bits / 4, '0')
      .match(bits === 32 ? /../g : /..../g) ?? [];
  if (bits === 32) return parts.map((part) => parseInt(part, 16)).join('.');
  return new URL(`http://[${parts.join(':')}]`).hostname.slice(1, -1);
}

/** The canonical spelling. Kubernetes refuses an IPv4 address in IPv6 form. */
function canonicalIp(text: string): string | undefined {
  const address = parseAddress(text);
  return address && address.value >> 32n !== 0xffffn ? formatAddress(address) : undefined;
}

function canonicalCidr(text: string): string | undefined {
  const [, start = '', length] = /^(.*)\/(0|[1-9]\d*)$/.exec(text) ?? [];
  const ip = canonicalIp(start);
  return ip && Number(length) <= addressOf(ip).bits ? `${ip}/${length}` : undefined;
}

const addressOf = (text: string): Address => parseAddress(text.split('/')[0] ?? '') ?? fail(`${text} is no address`);
const lengthOf = (text: string): number => Number(text.split('/')[1] ?? addressOf(text).bits);

function masked(text: string, length: number): string {
  const { bits, value } = addressOf(text);
  const hostBits = BigInt(Math.max(0, bits - length));
  return formatAddress({ bits, value: (value >> hostBits) << hostBits });
}

const within = (inner: string, range: string): boolean =>
  lengthOf(inner) >= lengthOf(range) && masked(inner, lengthOf(range)) === masked(range, lengthOf(range));

const RANGES = {
  isUnspecified: ['0.0.0.0/32', '::/128'],
  isLoopback: ['127.0.0.0/8', '::1/128'],
  isLinkLocalUnicast: ['169.254.0.0/16', 'fe80::/10'],
  isLinkLocalMulticast: ['224.0.0.0/24', ...[...'0123456789abcdef'].map((flags) => `ff${flags}2::/16`)],
};
const NOT_GLOBAL = [...Object.values(RANGES).flat(), '224.0.0.0/4', 'ff00::/8', '255.255.255.255/32'];

const BILLION = 1_000_000_000n;
const isWhole = (billionths: bigint): boolean =>
  billionths % BILLION === 0n && BigInt.asIntN(64, billionths / BILLION) * BILLION === billionths;

const NUMBER = '(?:0|[1-9]\\d*)';
const STAGE = `(?:${NUMBER}|\\d*[A-Za-z-][\\dA-Za-z-]*)`;
const SEMVER = new RegExp(
  `^(${NUMBER}(?:\\.${NUMBER}){2}(?:-${STAGE}(?:\\.${STAGE})*)?)(?:\\+[\\dA-Za-z-]+(?:\\.[\\dA-Za-z-]+)*)?$`,
);

function compareVersions(a: Opaque, b: Opaque): number {
  const partsOf = ({ value }: Opaque): Value[] =>
    String(value)
      .replace('-', '.')
      .split('.')
      .map((part) => (/^\d+$/.test(part) ? BigInt(part) : part));
  const [first, second] = [partsOf(a), partsOf(b)];
  for (const [index, mine] of first.slice(0, second.length).entries()) {
    const theirs = second[index] as Value;
    const order = typeof mine === typeof theirs ? compare(mine, theirs) : typeof mine === 'string' ? 1 : -1;
    if (order) return order;
  }
  // A release comes after its pre-releases, and a longer pre-release after a shorter.
  return Math.sign(first.length - second.length) * (Math.min(first.length, second.length) === 3 ? -1 : 1);
}

const isDns1035Label = (text: string): boolean => isDnsLabel(text) && !/^\d/.test(text);
const asPrefix = (test: (text: string) => boolean) => (text: string) => test(asName(text));

const FORMATS = new Map<string, (text: string) => boolean>([
  ['dns1123Label', isDnsLabel],
  ['dns1123Subdomain', isDnsSubdomain],
  ['dns1035Label', isDns1035Label],
  ['dns1123LabelPrefix', asPrefix(isDnsLabel)],
  ['dns1123SubdomainPrefix', asPrefix(isDnsSubdomain)],
  ['dns1035LabelPrefix', asPrefix(isDns1035Label)],
  ['qualifiedName', isQualifiedName],
  ['labelValue', isLabelValue],
  ...['uri', 'uuid', 'byte', 'date', 'datetime'].map(
    (name) => [name, (text: string) => hasFormat(text, name)] as const,
  ),
]);

export const KUBERNETES: readonly Overload[] = [
  ...parser('url', 'isURL', (text) => parseUrl(text) && text),
  ...Object.entries(URL_PARTS).map(([name, part]) =>
    overload(name, ['url'], ({ value }) => part(parseUrl(value) as Url)),
  ),

  ...parser('ip', 'isIP', canonicalIp),
  overload('ip.isCanonical', ['string'], (text) => (canonicalIp(text) ?? fail(`${text} is no address`)) === text),
  overload('family', ['ip'], ({ value }) => (value.includes(':') ? 6n : 4n)),
  overload('isGlobalUnicast', ['ip'], ({ value }) => !NOT_GLOBAL.some((range) => within(value, range))),
  ...Object.entries(RANGES).map(([name, ranges]) =>
    overload(name, ['ip'], ({ value }) => ranges.some((range) => within(value, range))),
  ),

  ...parser('cidr', 'isCIDR', canonicalCidr),
  overload('containsIP', ['cidr', 'ip'], (range, ip) => within(ip.value, range.value)),
  overload('containsIP', ['cidr', 'string'], (range, ip) =>
    within(canonicalIp(ip) ?? fail(`${ip} is no address`), range.value),
  ),
  overload('containsCIDR', ['cidr', 'cidr'], (range, inner) => within(inner.value, range.value)),
  overload('containsCIDR', ['cidr', 'string'], (range, inner) =>
    within(canonicalCidr(inner) ?? fail(`${inner} is no range`), range.value),
  ),
  overload('ip', ['cidr'], ({ value }) => new Opaque('ip', formatAddress(addressOf(value)))),
  overload('prefixLength', ['cidr'], ({ value }) => BigInt(lengthOf(value))),
  overload(
    'masked',
    ['cidr'],
    ({ value }) => new Opaque('cidr', `${masked(value, lengthOf(value))}/${lengthOf(value)}`),
  ),

  ...parser('quantity', 'isQuantity', parseQuantity),
  ...ordering('quantity', compare),
  overload('sign', ['quantity'], ({ value }) => BigInt(compare(value, 0n))),
  overload('isInteger', ['quantity'], ({ value }) => isWhole(value)),
  overload('asInteger', ['quantity'], ({ value }) => (isWhole(value) ? value / BILLION : fail('not an integer'))),
  overload('asApproximateFloat', ['quantity'], ({ value }) => Number(value) / 1e9),
  ...Object.entries({ add: 1n, sub: -1n }).flatMap(([name, sign]) => [
    overload(name, ['quantity', 'quantity'], (a, b) => new Opaque('quantity', a.value + sign * b.value)),
    overload(name, ['quantity', 'int'], (a, b) => new Opaque('quantity', a.value + sign * b * BILLION)),
  ]),

  ...parser('semver', 'isSemver', (text) => SEMVER.exec(text)?.[1]),
  ...ordering('semver', compareVersions),
  ...['major', 'minor', 'patch'].map((name, index) =>
    overload(name, ['semver'], ({ value }) => BigInt(value.split(/[.-]/)[index] ?? 0)),
  ),

  ...[...FORMATS.keys()].map((name) => overload(`format.${name}`, [], () => new Opaque('format', name))),
  overload('format.named', ['string'], (name) => (FORMATS.has(name) ? optional(new Opaque('format', name)) : none)),
  overload('validate', ['format', 'string'], ({ value }, text) =>
    FORMATS.get(value)?.(text) ? none : optional([`is not a valid ${value}`]),
  ),
];
