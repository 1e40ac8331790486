import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { type Finding, UmbrellaError } from '../core/finding';

const MIB = 1024 * 1024;
/** The most that is read from one file, unless the caller sets less. */
export const MAX_TEXT_BYTES = 256 * MIB;

/** Bytes that are not text in an encoding that is supported. */
export class EncodingError extends UmbrellaError {
  readonly finding: Finding;

  constructor(file: string, line: number | undefined, message: string) {
    const remedy = 'Save the file as UTF-8.';
    super(`${file}${line ? `:${line}` : ''}: ${message}\n  ${remedy}`);
    this.name = 'EncodingError';
    this.finding = { check: 'options', severity: 'error', location: { file, line }, message, remedy };
  }
}

/**
 * Bytes as people save them (UTF-8 or UTF-16, with or without a byte order mark, any line ending) as text with `\n`.
 * @param file names the input in errors.
 */
export function decodeText(bytes: Uint8Array, file: string): string {
  const encoding = encodingOf(bytes);
  const refuse = (line: number | undefined, cause: string): never => {
    throw new EncodingError(file, line, cause);
  };
  if (encoding === 'utf-32') return refuse(undefined, 'UTF-32 is not supported');
  const lineOf = (text: string, char: string): number => text.slice(0, text.indexOf(char)).split('\n').length;
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    // Guessing a legacy code page would put wrong characters into manifests.
    return refuse(
      lineOf(new TextDecoder(encoding).decode(bytes), '\ufffd'),
      `not valid ${encoding.toUpperCase()} text`,
    );
  }
  if (text.includes('\0')) return refuse(lineOf(text, '\0'), 'holds a NUL byte, so it is not text');
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
}

/** YAML and JSON start with an ASCII character, so the zero bytes give the encoding away even with no mark. */
function encodingOf([a, b, c, d]: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' | 'utf-32' {
  if (a === 0xff && b === 0xfe) return c === 0 && d === 0 ? 'utf-32' : 'utf-16le';
  if (a === 0 && b === 0 && c === 0xfe && d === 0xff) return 'utf-32';
  if ((a === 0xfe && b === 0xff) || (a === 0 && b)) return 'utf-16be';
  return a && b === 0 ? 'utf-16le' : 'utf-8';
}

/**
 * Reads and decodes a file, which may be a pipe.
 * @param options `name` is what errors call the file, by default its path.
 */
export function readText(path: string, options: { name?: string; maxBytes?: number } = {}): string {
  const { name = path, maxBytes = MAX_TEXT_BYTES } = options;
  let bytes: Buffer | undefined;
  try {
    bytes = readAtMost(path, maxBytes);
  } catch (error) {
    throw new UmbrellaError(`${name}: cannot be read: ${fileErrorText(error)}`);
  }
  if (!bytes) throw new UmbrellaError(`${name}: larger than the limit of ${maxBytes / MIB} MiB\n  Split it up.`);
  return decodeText(bytes, name);
}

function readAtMost(path: string, maxBytes: number): Buffer | undefined {
  // A parent such as Node hands over a socket as standard input, and a socket cannot be opened by its path.
  const inherited = path === '/dev/stdin' && fstatSync(0).isSocket();
  const descriptor = inherited ? 0 : openSync(path, 'r');
  try {
    const { size } = fstatSync(descriptor);
    const chunks: Buffer[] = [];
    for (let total = 0; Math.max(size, total) <= maxBytes;) {
      // One more byte than a file has shows its end. A pipe has no size.
      const chunk = Buffer.allocUnsafe(size > 0 && total <= size ? size - total + 1 : 65_536);
      const length = readWaiting(descriptor, chunk);
      if (length === 0) return Buffer.concat(chunks);
      chunks.push(chunk.subarray(0, length));
      total += length;
    }
    return undefined;
  } finally {
    if (!inherited) closeSync(descriptor);
  }
}

/** Node makes its standard input non-blocking, so a read fails while the writer is still busy. */
function readWaiting(descriptor: number, chunk: Buffer): number {
  for (;;) {
    try {
      return readSync(descriptor, chunk);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
}

const FILE_ERRORS: Readonly<Record<string, string>> = {
  ENOENT: 'no such file or folder',
  EISDIR: 'it is a folder',
  ENOTDIR: 'a part of the path is a file, not a folder',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
  ENAMETOOLONG: 'the name is too long',
};

/** An error of the file system, in words. */
export function fileErrorText(error: unknown): string {
  const { code = '', message } = error as NodeJS.ErrnoException;
  return FILE_ERRORS[code] ?? message;
}
