import { join } from 'node:path';
import { App } from 'cdk8s';
import { buildPlans, KuadrantStack } from '../../../src';
import { describeWith } from '../../support/needs';
import { chartsOf, comparable, HELMS, SLOW, template, templateBoth } from './support';

/** What Helm's `toYaml` or its clean-up of missing values would damage. */
const TEXT = 'a\u2028b\u2029\n c\x7f\x85\x9f\ufeff\ufffe\uffff \\<no value> "d"';

const workload = {
  env: [{ name: 'GREETING', value: TEXT }],
  podAnnotations: { note: TEXT },
  tolerations: [{ key: 'a', value: TEXT, tolerationSeconds: 5_000_000 }],
};

describeWith(HELMS, "a chart takes its own stack's text, whatever it holds", () => {
  const options = { kuadrantOperator: workload, trustee: { tenants: [{ name: 'a', ...workload }] } };

  test.each(HELMS)(
    'under %s',
    async (helm) => {
      const app = new App();
      new KuadrantStack(app, 'kuadrant', options);
      const charts = chartsOf(options);
      const [stack, tenant] = await Promise.all([
        templateBoth(helm, charts, {}),
        template(helm, join(charts, 'trustee-tenant'), {}, '--values', join(charts, 'tenants/a.yaml')),
      ]);
      const wanted = buildPlans(app)[0]!.objects.map(({ manifest }) => manifest);
      expect(comparable([...stack, ...tenant])).toEqual(comparable(wanted));
    },
    SLOW,
  );
});
