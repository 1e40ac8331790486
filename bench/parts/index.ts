import type { Part } from '../part';
import { app, installedApp } from './app';
import { fleetCharts, tenantCharts } from './charts';
import { check } from './check';
import { manyWays } from './extends';
import { fastPaths } from './fast-paths';
import { graph } from './graph';
import { allDifferent } from './memory';
import { routes } from './routes';
import { defaultStack, help } from './start';
import { oneChange, tenThousand, thousand, thousandVaried } from './tenants';

/** By the names that `npm run bench -- NAME...` takes, in the order in which they run. */
export const PARTS: Readonly<Record<string, Part>> = {
  help,
  default: defaultStack,
  app,
  'installed-app': installedApp,
  '1k': thousand,
  '1k-varied': thousandVaried,
  '10k': tenThousand,
  change: oneChange,
  'fast-paths': fastPaths,
  '20k-different': allDifferent,
  'helm-tenants': tenantCharts,
  'helm-fleet': fleetCharts,
  extends: manyWays,
  check,
  routes,
  graph,
};
