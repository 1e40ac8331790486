import { join } from 'node:path';
import { decodeText, readText } from '../../src/readers/text';
import { scratch } from '../support/cli';

const TEXT = 'a: é😀\nb: 1\n';
const utf16 = (text: string) => Buffer.from(text, 'utf16le');

describe('decodeText', () => {
  test.each([
    ['UTF-8', Buffer.from(TEXT)],
    ['UTF-8 with a mark', Buffer.from(`\ufeff${TEXT}`)],
    ['CRLF', Buffer.from(TEXT.replaceAll('\n', '\r\n'))],
    ['CR', Buffer.from(TEXT.replaceAll('\n', '\r'))],
    ['UTF-16 from Windows', utf16(`\ufeff${TEXT.replaceAll('\n', '\r\n')}`)],
    ['UTF-16 with no mark', utf16(TEXT)],
    ['big-endian UTF-16', utf16(`\ufeff${TEXT}`).swap16()],
    ['big-endian UTF-16 with no mark', utf16(TEXT).swap16()],
  ])('reads %s', (_name, bytes) => {
    expect(decodeText(bytes, 'a.yaml')).toBe(TEXT);
  });

  test.each([
    [Buffer.from('a: 1\nb: é\n', 'latin1'), 'a.yaml:2: not valid UTF-8 text'],
    [Buffer.from('a: 1\n\0'), 'a.yaml:2: holds a NUL byte'],
    [Buffer.from([0xff, 0xfe, 0, 0, 97, 0, 0, 0]), 'UTF-32 is not supported'],
  ])('refuses what it would have to guess (%#)', (bytes, message) => {
    expect(() => decodeText(bytes, 'a.yaml')).toThrow(message);
  });
});

describe('readText', () => {
  test('reads up to the limit, and names the file and the cause otherwise', () => {
    const folder = scratch({ big: 'a'.repeat(1 << 20), bigger: 'a'.repeat((1 << 20) + 1), empty: '' });
    const read = (name: string) => readText(join(folder, name), { name, maxBytes: 1 << 20 });
    expect(read('empty')).toBe('');
    expect(read('big')).toHaveLength(1 << 20);
    expect(() => read('bigger')).toThrow('bigger: larger than the limit of 1 MiB');
    expect(() => read('none')).toThrow('none: cannot be read: no such file or folder');
    expect(() => read('.')).toThrow('it is a folder');
  });
});
