// Writes the Grafana dashboards that a stack ships, so that users need not install Grafana's SDK. With --check it writes
// nothing, and exits 1 when one is stale.
import { gateway } from './dashboards/gateway';
import { tenants } from './dashboards/tenants';
import { writeGenerated } from './generated';

for (const dashboard of [gateway.build(), tenants.build()]) {
  // Grafana tells panels apart by these, and the SDK leaves them to us.
  for (const [index, panel] of (dashboard.panels ?? []).entries()) panel.id = index + 1;
  const name = `src/components/monitoring/dashboards/${dashboard.uid}.json`;
  writeGenerated(name, `${JSON.stringify(dashboard, null, 2)}\n`);
}
