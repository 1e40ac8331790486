// Kuadrant and a Deployment of your own, whose tag and replicas the charts take as values. See docs/guides/helm.md.
import { App } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { exposeValue, interpolate, KuadrantStack } from 'cdk8s-umbrella';

const app = new App();
const stack = new KuadrantStack(app, 'kuadrant', { helm: { chartVersion: '1.0.0' } });

const tag = exposeValue(stack, 'api.tag', { default: '1.4.0', description: 'The version of the API.' });
new kplus.Deployment(stack, 'api', {
  metadata: { name: 'api' },
  replicas: exposeValue(stack, 'api.replicas', { default: 2, minimum: 0, description: 'How many pods to run.' }),
  containers: [{ image: interpolate`registry.example.com/api:${tag}` }],
});

app.synth();
