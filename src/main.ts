import { App } from 'cdk8s';
import { KuadrantStack } from './components/stack';

const app = new App();
new KuadrantStack(app, 'kuadrant');
app.synth();
