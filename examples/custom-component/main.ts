// Kuadrant with a component of your own, and one of that component's resources. See docs/guides/custom-components.md.
import { App } from 'cdk8s';
import { KuadrantStack, Resource } from 'cdk8s-umbrella';
import { QuotaOperator } from './quota-operator';

const app = new App();
const stack = new KuadrantStack(app, 'kuadrant', { imagePullSecrets: ['pull-secret'] });

new QuotaOperator(stack, 'quota-operator');
new Resource(stack, 'free-tier', {
  apiVersion: 'platform.example.com/v1',
  kind: 'Quota',
  metadata: { name: 'free-tier' },
  spec: { requestsPerMonth: 10_000 },
});

app.synth();
