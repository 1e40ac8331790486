import { existsSync } from 'node:fs';
import type { Image } from './pod';
import { upstreamProgram } from './programs';

const manager = (program: string, more?: Image['files']) => ({ manager: { files: { '/manager': program, ...more } } });
const server = (program: string, ...args: string[]): Image => ({
  files: { [`/usr/local/bin/${program}`]: program },
  entrypoint: [program, ...args],
});

// Where no gateway runs, any file will do as the wasm module.
const WASM = existsSync(upstreamProgram('plugin.wasm')) ? 'plugin.wasm' : '/etc/hosts';

/** By the last segment of an image's name: what is in it, for each container name that it runs under. */
const IMAGES: Record<string, Record<string, Image>> = {
  'authorino-operator': manager('authorino-operator'),
  'limitador-operator': manager('limitador-operator'),
  'dns-operator': manager('dns-operator'),
  'kuadrant-operator-1.4': manager('kuadrant-operator-1.4', { '/extensions': 'extensions-1.4' }),
  'kuadrant-operator': manager('kuadrant-operator', { '/extensions': 'extensions', '/wasm/plugin.wasm': WASM }),
  'kuadrant-operator-1.6': manager('kuadrant-operator-1.6', {
    '/charts': 'charts-1.6',
    '/wasm/plugin.wasm': '/etc/hosts',
  }),
  authorino: { authorino: server('authorino', 'server') },
  limitador: { limitador: server('limitador-server') },
};

export const OPERATORS = ['authorino-operator', 'limitador-operator', 'dns-operator', 'kuadrant-operator'];

export const programOf = (deployment: any): string =>
  deployment.spec.template.spec.containers[0].image.split('/').at(-1).split(/[:@]/)[0];

/** A program of another line is named for that line, where we have one. */
export function imagesFor(deployment: any): Record<string, Image> {
  const line = /:v(\d+\.\d+)\./.exec(deployment.spec.template.spec.containers[0].image)?.[1];
  return IMAGES[`${programOf(deployment)}-${line}`] ?? IMAGES[programOf(deployment)]!;
}
