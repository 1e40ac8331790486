import { isDate, parseAddress, parseDuration, parseUrl } from '../lib/go';

type Test = (text: string) => boolean;

const like =
  (pattern: RegExp): Test =>
  (text) =>
    pattern.test(text);

const uuid = (version: string, variant = '\\da-f'): Test =>
  like(new RegExp(`^[\\da-f]{8}-?[\\da-f]{4}-?[${version}][\\da-f]{3}-?[${variant}][\\da-f]{3}-?[\\da-f]{12}$`, 'i'));

/** The API server still takes leading zeros in the formats that once allowed them. */
const unpadded = (text: string): string => text.replace(/(^|[.:/])0+(?=[\da-f])/gi, '$1');

function isCidr(text: string): boolean {
  const [, address = '', length] = /^(.*)\/(\d+)$/.exec(unpadded(text)) ?? [];
  return Number(length) <= (parseAddress(address)?.bits ?? -1);
}

function isHostname(text: string): boolean {
  const labels = text.split('.');
  if (Buffer.byteLength(text) > 255 || labels.some((label) => Buffer.byteLength(label) > 63)) return false;
  if (labels.length === 1) return /^[\d\p{S}\p{L}]-?[\d\p{S}\p{L}]*$/u.test(text);
  const last = labels.pop() ?? '';
  return /^\p{L}{2,}$/u.test(last) && labels.every((label) => /^(?!-)[-\d\p{S}\p{L}]+(?<!-)$/u.test(label));
}

function isDateTime(text: string): boolean {
  const [date = '', time = ''] = text.toLowerCase().split('t');
  return isDate(date) && /^([01]\d|2[0-3]):[0-5]\d:[0-5]\d(.\d+)?(z|[-+]\d\d:\d\d)$/.test(time);
}

const UNIT = /^(ns|[uµ]s|ms|s|m|hr?|d|wk?)$|^(nano|micro|milli|sec|min|hour|day|week)/i;
const isDuration: Test = (text) =>
  parseDuration(text) !== undefined || [...text.matchAll(/\d\s*([a-zµ]+)/gi)].some(([, unit = '']) => UNIT.test(unit));

const ATOMS = String.raw`[^\s()<>[\]:;@\\,."]+(?:\.[^\s()<>[\]:;@\\,."]+)*`;
const MAILBOX = String.raw`(?:${ATOMS}|"[^"]+")@(?:${ATOMS}|\[[\d.]+\])`;

const digitsOf = (text: string): number[] => [...text].map((digit) => (digit === 'X' ? 10 : Number(digit)));

function isbn(shape: RegExp, weight: (index: number) => number, modulus: number): Test {
  return (text) => {
    const bare = text.replace(/[\s-]/g, '');
    return shape.test(bare) && digitsOf(bare).reduce((sum, digit, at) => sum + digit * weight(at), 0) % modulus === 0;
  };
}
const isbn10 = isbn(/^\d{9}[\dX]$/, (index) => index + 1, 11);
const isbn13 = isbn(/^\d{13}$/, (index) => (index % 2 ? 3 : 1), 10);

function isCard(text: string): boolean {
  const bare = text.replace(/\D/g, '');
  const luhn = digitsOf(bare)
    .reverse()
    .reduce((sum, digit, at) => sum + (at % 2 ? digit * 2 - (digit > 4 ? 9 : 0) : digit), 0);
  return /^\d{13,16}$/.test(bare) && luhn % 10 === 0;
}

const CHANNEL = String.raw`\s*(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\s*`;

/** The string formats that the API server checks, named without dashes as it names them. It ignores any other. */
const FORMATS = new Map<string, Test>([
  ['bsonobjectid', like(/^[\da-f]{24}$/i)],
  ['byte', like(/^(?!$)([A-Za-z\d+/]{4})*([A-Za-z\d+/]{2}(==|[A-Za-z\d+/]=))?$/)],
  ['cidr', isCidr],
  ['creditcard', isCard],
  ['date', isDate],
  ['datetime', isDateTime],
  ['duration', isDuration],
  ['email', like(new RegExp(`^\\s*(?:${MAILBOX}|[^<>@]*<${MAILBOX}>)\\s*$`))],
  ['hexcolor', like(/^#?([\da-f]{3}){1,2}$/i)],
  ['hostname', isHostname],
  ['ipv4', (text) => text.includes('.') && parseAddress(unpadded(text)) !== undefined],
  ['ipv6', (text) => parseAddress(text)?.bits === 128],
  ['isbn', (text) => isbn10(text) || isbn13(text)],
  ['isbn10', isbn10],
  ['isbn13', isbn13],
  [
    'mac',
    like(
      /^[\da-f]{2}([:-])([\da-f]{2}\1){4}(([\da-f]{2}\1){2}|([\da-f]{2}\1){14})?[\da-f]{2}$|^([\da-f]{4}\.){2}(([\da-f]{4}\.)|([\da-f]{4}\.){7})?[\da-f]{4}$/i,
    ),
  ],
  ['rgbcolor', like(new RegExp(`^rgb\\(${CHANNEL},${CHANNEL},${CHANNEL}\\)$`))],
  ['ssn', like(/^\d{3}[- ]\d\d[- ]\d{4}$/)],
  ['uri', (text) => parseUrl(text) !== undefined],
  ['uuid', uuid('\\da-f')],
  ['uuid3', uuid('3')],
  ['uuid4', uuid('4', '89ab')],
  ['uuid5', uuid('5', '89ab')],
]);

export function hasFormat(text: string, format: string): boolean {
  return FORMATS.get(format.replaceAll('-', ''))?.(text) ?? true;
}
