import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, parse, relative, resolve } from 'node:path';
import { App } from 'cdk8s';
import { KuadrantStack } from '../components/stack';
import { type Finding, OptionsError, UmbrellaError } from '../core/finding';
import type { Plan } from '../core/plan';
import { defaultLockFile } from '../images/lock';
import { readExtendedStackFile } from '../stack-file/extends';
import { mapPaths } from '../stack-file';
import { buildPlans } from '../synth/plan';
import type { Source } from '../synth/render';
import { DEFAULT_VENDOR_DIR } from '../vendoring/request';
import { APP_FILE, STACK_FILES } from './command';
import type { Io } from './io';
import { Progress } from './progress';
import { APP, findIn, named } from './source-files';

/** The construct id of a stack that comes from a file. */
const STACK_ID = 'kuadrant';

/** How to treat SOURCE. */
export interface SourceOptions {
  /** Refuse to fall back on the default stack, as a command that changes a cluster must. @default false */
  readonly required?: boolean;
}

/** The Plans of a command's SOURCE: one, or several for a fleet. They are not yet checked: see `verify`. */
export async function loadPlans(source: string | undefined, io: Io, options: SourceOptions = {}): Promise<Plan[]> {
  const progress = new Progress(io);
  progress.watch();
  try {
    return [...(await loadSource(source, io, options)).plans];
  } finally {
    progress.stop();
  }
}

/** The stack that `--stack` names, or the only one. */
export function chooseStack(plans: readonly Plan[], id: string | undefined): Plan {
  const chosen = plans.filter(({ name }) => id === undefined || name === id);
  if (chosen.length === 1) return chosen[0] as Plan;
  const cause = chosen.length > 1 ? 'SOURCE has several stacks' : `SOURCE has no stack ${id ?? ''}`;
  throw new UmbrellaError(`${cause}\n  Choose one with --stack: ${plans.map(({ name }) => name).join(', ')}.`);
}

/** As `loadPlans`, with the apps, which writers need. */
export async function loadSource(source: string | undefined, io: Io, options: SourceOptions = {}): Promise<Source> {
  const name = source === undefined ? findIn('.', io) : named(source, io);
  if (name === undefined) {
    const cause = `no SOURCE was given, and there is no ${STACK_FILES[0]} or ${APP_FILE} here`;
    if (options.required) throw new UmbrellaError(`${cause}\n  Name a stack file or an app, or run \`umbrella init\`.`);
    io.stderr.write(`note: ${cause}, so this is the default stack\n`);
    const { apps, plans } = fromOptions({ imageDigests: {} });
    return { apps, plans: plans.map((plan) => withEmptyInputs(plan, ['SOURCE'])) };
  }
  const path = resolve(io.cwd, name);
  return APP.test(name) ? fromApp(path, name) : fromFile(path, name);
}

/** Stack files as a fleet. Each cluster is named after its file, or after the folder of an `umbrella.yaml`. */
export async function loadFleet(sources: readonly string[], io: Io): Promise<Source> {
  const names = sources.map((source) => named(source, io));
  const app = names.find((name) => APP.test(name));
  if (names.length === 0 || (names.length === 1 && app)) return { ...(await loadSource(app, io)), fleet: true };
  if (app) throw new UmbrellaError(`${app}: an app must be the only SOURCE\n  Put all of the fleet's stacks in it.`);

  const files = new Map<string, string>();
  const loaded: Source[] = [];
  const problems = new Map<string, Finding>();
  for (const name of names) {
    const path = resolve(io.cwd, name);
    const cluster = STACK_FILES.some((file) => file === basename(path)) ? basename(dirname(path)) : parse(path).name;
    const twin = files.get(cluster.toLowerCase());
    if (twin) throw new UmbrellaError(`${twin} and ${name} would share the folder ${cluster}\n  Rename or drop one.`);
    files.set(cluster.toLowerCase(), name);
    try {
      loaded.push(fromFile(path, name, cluster));
    } catch (error) {
      if (!(error instanceof OptionsError)) throw error;
      // A fault in the shared defaults is reported once.
      for (const finding of error.findings) problems.set(JSON.stringify(finding), finding);
    }
  }
  if (problems.size > 0) throw new OptionsError([...problems.values()]);
  return {
    fleet: true,
    apps: loaded.flatMap(({ apps }) => apps),
    plans: loaded.flatMap(({ plans }) => plans),
    locators: new Map(loaded.flatMap(({ locators = [] }) => [...locators])),
  };
}

async function fromApp(path: string, name: string): Promise<Source> {
  const { appError, loadApps } = require('./app') as typeof import('./app');
  const apps = await loadApps(path, name);
  try {
    return { apps, plans: apps.flatMap((app) => buildPlans(app)) };
  } catch (error) {
    // Resolvers, lazy values and validations are the app's code too.
    throw appError(error, path, name);
  }
}

function fromOptions(options: object, id = STACK_ID): Source {
  const app = new App();
  new KuadrantStack(app, id, options);
  return { apps: [app], plans: buildPlans(app) };
}

function withEmptyInputs(plan: Plan, names: readonly string[]): Plan {
  return names.length > 0 ? { ...plan, emptyInputs: [...names, ...(plan.emptyInputs ?? [])] } : plan;
}

function fromFile(path: string, name: string, id = STACK_ID): Source {
  const { options, emptyFiles, locate } = readExtendedStackFile(path, name);
  // Constructs read files relative to the working folder, and show them as they were given.
  const folder = path.startsWith('/dev/') ? '.' : dirname(path);
  const unreadable: Finding[] = [];
  const ownLock = options.imageLock === undefined && options.imageDigests === undefined;
  const defaults = { vendorDir: DEFAULT_VENDOR_DIR, ...(ownLock && { imageLock: defaultLockFile(parse(path).name) }) };
  const resolved = mapPaths({ ...defaults, ...options }, (given, field, mustExist) => {
    const usable = isAbsolute(given) ? given : relative('.', resolve(folder, given)) || '.';
    if (mustExist && !existsSync(usable)) {
      const [message, remedy] = [`there is no file or folder ${given}`, 'Give a path relative to the stack file.'];
      unreadable.push({ check: 'options', severity: 'error', location: {}, field, message, remedy });
    }
    return usable;
  });
  try {
    if (unreadable.length > 0) throw new OptionsError(unreadable);
    const { apps, plans } = fromOptions(resolved, id);
    // The Plan gets the paths as they were written, so that no output depends on where the command ran.
    return {
      apps,
      locators: new Map([[id, locate]]),
      plans: plans.map((plan) => ({
        ...withEmptyInputs(plan, emptyFiles),
        options,
        ...(ownLock && { imageLock: { ...plan.imageLock, named: false } }),
        warnings: plan.warnings.map(locate),
      })),
    };
  } catch (error) {
    throw error instanceof OptionsError ? new OptionsError(error.findings.map(locate)) : error;
  }
}
