/** Which file a SOURCE means. */
import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { UmbrellaError } from '../core/finding';
import { fileErrorText } from '../readers/text';
import { APP_FILE, STACK_FILES } from './command';
import type { Io } from './io';

export const APP = /\.([cm]?[jt]s|tsx)$/;

export function named(source: string, io: Io): string {
  const remedy = 'SOURCE is a stack file, or a TypeScript or JavaScript app. `umbrella init` writes one.';
  // An unset shell variable must not come to mean whatever lies in this folder.
  if (source === '') throw new UmbrellaError(`SOURCE is empty\n  ${remedy}`);
  if (source === '-') return '/dev/stdin';
  let isFolder: boolean;
  try {
    isFolder = statSync(resolve(io.cwd, source)).isDirectory();
  } catch (error) {
    throw new UmbrellaError(`${source}: cannot be read: ${fileErrorText(error)}\n  ${remedy}`);
  }
  const found = isFolder ? findIn(source, io) : source;
  if (found === undefined) throw new UmbrellaError(`${source}: holds no ${STACK_FILES[0]} or ${APP_FILE}\n  ${remedy}`);
  return found;
}

export function findIn(folder: string, io: Io): string | undefined {
  const present = (names: readonly string[]): string[] =>
    names.map((name) => join(folder, name)).filter((name) => existsSync(resolve(io.cwd, name)));
  const files = present(STACK_FILES);
  if (files.length > 1)
    throw new UmbrellaError(`found ${files.join(' and ')}\n  Name one as SOURCE, or remove the other.`);
  return files[0] ?? present([APP_FILE])[0];
}

/** Whether any of these, or else what lies in the working folder, is an app. */
export function namesApp(sources: readonly string[], io: Io): boolean {
  const names = sources.length > 0 ? sources.map((source) => named(source, io)) : [findIn('.', io) ?? ''];
  return names.some((name) => APP.test(name));
}
