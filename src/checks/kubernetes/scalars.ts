import { parseQuantity, parseTime } from '../lib/go';
import type { Scalar } from './types';

const isInt32 = (value: unknown): boolean => typeof value === 'number' && (value | 0) === value;

/** As Go decodes it: with padding, and with line breaks anywhere. */
function isBase64(text: string): boolean {
  const bare = text.replace(/[\r\n]/g, '');
  return bare.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(bare);
}

/** A quantity in billionths, from a string or a number. */
export function quantityOf(value: unknown): bigint | undefined {
  return typeof value === 'string' || typeof value === 'number' ? parseQuantity(String(value).trim()) : undefined;
}

type Form = readonly [expected: string, test: (value: unknown) => boolean];

/** What each scalar takes, in words and as a test. */
export const SCALARS: Readonly<Record<Scalar, Form>> = {
  any: ['anything', (): boolean => true],
  string: ['a string', (value: unknown): boolean => typeof value === 'string'],
  boolean: ['true or false', (value: unknown): boolean => typeof value === 'boolean'],
  int32: ['an integer of 32 bits', isInt32],
  int64: ['an integer', (value: unknown): boolean => Number.isInteger(value) && Math.abs(value as number) <= 2 ** 63],
  number: ['a number', Number.isFinite],
  intOrString: ['an integer or a string', (value: unknown): boolean => typeof value === 'string' || isInt32(value)],
  quantity: ['a quantity, such as 500m, 2 or 1Gi', (value: unknown): boolean => quantityOf(value) !== undefined],
  time: ['an RFC 3339 time', (value: unknown): boolean => typeof value === 'string' && parseTime(value) !== undefined],
  // Go also reads bytes from a list of numbers.
  bytes: [
    'base64',
    (value: unknown): boolean =>
      Array.isArray(value) ? value.every((byte) => isInt32(byte ?? 0)) : typeof value === 'string' && isBase64(value),
  ],
};
