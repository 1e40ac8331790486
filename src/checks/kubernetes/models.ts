/** Reads the official client's models. The controller's image has no node_modules, so its build replaces this file. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { loadLibrary } from '../lib/library';

const CLIENT = '@kubernetes/client-node';

/** One field of a model. */
export interface Attribute {
  readonly baseName: string;
  readonly type: string;
  readonly format: string;
}

let folder: string | undefined;

function modelFolder(): string {
  return (folder ??= loadLibrary(CLIENT, () =>
    join(dirname(require.resolve('@kubernetes/client-node')), 'gen/models'),
  ));
}

const fileOf = (model: string): string => join(modelFolder(), `${model}.js`);

export const hasModel = (model: string): boolean => existsSync(fileOf(model));

export const allModels = (): string[] =>
  readdirSync(modelFolder()).flatMap((file) => (/V\d.*\.js$/.test(file) ? basename(file, '.js') : []));

/** The models are ES modules, which jest cannot load in users' tests. So the table in each, which is JSON, is read. */
export function attributesOf(model: string): readonly Attribute[] {
  return loadLibrary(CLIENT, () => {
    const [, table = ''] = /\.attributeTypeMap = (\[[^]*\]);/.exec(readFileSync(fileOf(model), 'utf8')) ?? [];
    return JSON.parse(table) as Attribute[];
  });
}
