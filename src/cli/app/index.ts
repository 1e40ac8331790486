import { realpathSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { App } from 'cdk8s';
import { UmbrellaError } from '../../core/finding';
import { captureApps } from '../../synth/capture';
import { upgradeMarks } from './first-release';
import { runModule } from './modules';
import { refuseOtherVersions } from './versions';

/** Thrown in place of `process.exit(0)`, which would end the command before it has done anything. */
const EXITED = new Error('The app called process.exit(0).');

/**
 * Runs a TypeScript or JavaScript app in this process, and resolves to the Apps that it synthesizes or exports.
 * @param name what errors call the file.
 */
export async function loadApps(path: string, name: string): Promise<App[]> {
  const file = realpathSync(path);
  const apps = new Set<App>();
  // For good, since the app may log later. The command holds the real stream, for its results.
  Object.defineProperty(process, 'stdout', { value: process.stderr, configurable: true });

  const { exit } = process;
  process.exit = (code) => {
    throw code ? new UmbrellaError(`${name}: the app exited with status ${code}`) : EXITED;
  };
  let finish: (error?: unknown) => void = () => undefined;
  const finished = new Promise<unknown>((resolve) => (finish = resolve));
  const idle = (): void => finish();
  process.on('beforeExit', idle).on('uncaughtException', finish);

  const loadedBefore = new Set(Object.keys(require.cache));
  try {
    let exported = false;
    captureApps((app) => {
      apps.add(app);
      if (exported) setImmediate(idle);
    });
    const exports = await runModule(file);
    if (apps.size === 0) for (const app of await appsAmong(exports)) apps.add(app);
    exported = true;
    // With no App yet, it may be in an async function: wait until it has one or has nothing left to do.
    if (apps.size > 0) setImmediate(idle);
    const error = await finished;
    if (error !== undefined) throw error;
  } catch (error) {
    if (error !== EXITED) throw appError(error, file, name);
  } finally {
    process.exit = exit;
    process.off('beforeExit', idle).off('uncaughtException', finish);
    // Also when the app failed, since the version is then the likelier cause.
    refuseOtherVersions(
      Object.keys(require.cache).filter((loaded) => !loadedBefore.has(loaded)),
      name,
    );
  }

  if (process.exitCode) throw new UmbrellaError(`${name}: the app set the exit status ${process.exitCode}`);
  apps.forEach(upgradeMarks);
  if (apps.size > 0) return [...apps];
  throw new UmbrellaError(`${name}: no cdk8s App was synthesized or exported\n  End the file with app.synth().`);
}

/** Exported Apps. The default export may also be a promise of one, or a function that returns one. */
async function appsAmong(exports: unknown): Promise<App[]> {
  const found: App[] = [];
  // A CommonJS module that is imported has its exports as `default`, so there can be two layers.
  for (let layer = exports, depth = 0; layer != null && depth < 3; depth++) {
    layer = await (isFactory(layer) ? layer() : layer);
    if (isApp(layer)) return [...found, layer];
    found.push(...Object.values(Object(layer)).filter(isApp));
    layer = (layer as { default?: unknown } | undefined)?.default;
  }
  return found;
}

function isFactory(value: unknown): value is () => unknown {
  return typeof value === 'function' && !/^class\b/.test(String(value));
}

/** By shape, since it may come from another copy of cdk8s. */
function isApp(value: unknown): value is App {
  const app = value as Partial<App> | null | undefined;
  return typeof app?.synthYaml === 'function' && app.node?.scope === undefined;
}

/** What an app threw, as an error that names its line in place of a stack trace. */
export function appError(error: unknown, file: string, name: string): unknown {
  const {
    message = String(error),
    stack = '',
    exitCode,
    code,
  } = Object(error) as Partial<UmbrellaError> & { code?: string };
  if (exitCode !== undefined) return error;
  const frame = stack.split(`${file}:`)[1] ?? stack.split(`${pathToFileURL(file).href}:`)[1];
  const line = /^\d+/.exec(frame ?? '')?.[0];
  const cause = message.replace(/\nRequire stack:[^]*/, '').replaceAll('\n', '\n  ');
  const remedy = code?.endsWith('MODULE_NOT_FOUND')
    ? "Check the name, and run `npm install` in the app's folder."
    : 'UMBRELLA_DEBUG=1 shows the stack trace.';
  const explained = new UmbrellaError(`${name}${line ? `:${line}` : ''}: the app failed: ${cause}\n  ${remedy}`);
  return Object.assign(explained, { stack });
}
