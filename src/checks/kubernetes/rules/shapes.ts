import { isDnsLabel, isDnsSubdomain } from '../../lib/names';
import type { Fields } from '../../lib/fields';
import { isUnset, type Judge, type Shape } from './judge';

export const LABEL: Shape = [
  'at most 63 lower-case letters, digits and dashes, with no dash at either end',
  isDnsLabel,
];

export const SUBDOMAIN: Shape = ['the name of an object: lower-case letters, digits, dashes and dots', isDnsSubdomain];

export const PORT_NAME: Shape = [
  "a port's name: at most 15 lower-case letters, digits and single dashes, with a letter among them",
  (text: string): boolean => text.length <= 15 && /^[a-z\d]+(-[a-z\d]+)*$/.test(text) && /[a-z]/.test(text),
];

export const DATA_KEY: Shape = [
  'at most 253 letters, digits, dashes, underscores and dots',
  (text: string): boolean => /^(?!\.\.|\.$)[-.\w]{1,253}$/.test(text),
];

export const RELATIVE_PATH: Shape = [
  'a relative path with no .. in it',
  (text: string): boolean => !text.startsWith('/') && !text.split('/').includes('..'),
];

export const PROTOCOLS = ['TCP', 'UDP', 'SCTP'];

/** A port that must be given, as a number or a name. */
export function requirePort(judge: Judge, value: Fields, key: string): void {
  if (isUnset(value[key])) judge.lacks([key]);
  judge.range(key, 1, 65535);
  judge.shape(key, PORT_NAME);
}

/** A number of pods, or a share of them. */
export function countOrPercent(judge: Judge, ...keys: string[]): void {
  for (const key of keys) {
    judge.range(key, 0);
    judge.shape(key, ['a number without quotes, or a percentage such as 25%', (text) => /^\d+%$/.test(text)]);
  }
}
