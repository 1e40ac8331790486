// Writes the Grafana dashboards that a stack ships, so that users need not install Grafana's SDK. With --check it writes
// nothing, and exits 1 when one is stale.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { gateway } from './dashboards/gateway';
import { tenants } from './dashboards/tenants';

const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;

for (const dashboard of [gateway.build(), tenants.build()]) {
  // Grafana tells panels apart by these, and the SDK leaves them to us.
  for (const [index, panel] of (dashboard.panels ?? []).entries()) panel.id = index + 1;
  const name = `src/components/monitoring/dashboards/${dashboard.uid}.json`;
  const [path, text] = [resolve(__dirname, '..', name), `${JSON.stringify(dashboard, null, 2)}\n`];
  if (existsSync(path) && readFileSync(path, 'utf8') === text) continue;
  if (check) {
    console.error(`${name} is stale.\nRun \`npm run generate\` and commit the result.`);
    process.exitCode = 1;
  } else {
    writeFileSync(path, text);
    console.error(`Wrote ${name}.`);
  }
}
