// The fleet of clusters/*.yaml, as an app. Each stack's id names its cluster's folder.
import { App } from 'cdk8s';
import { KuadrantStack, type KuadrantStackProps } from 'cdk8s-umbrella';

const app = new App();

function cluster(name: string, props: KuadrantStackProps): void {
  new KuadrantStack(app, name, {
    version: '1.5.2',
    containerRegistry: 'registry.example.com/platform',
    kuadrantOperator: { replicas: 2 },
    gitops: {
      repoUrl: 'https://git.example.com/platform.git',
      path: 'deploy',
      revision: 'main',
      argocd: { destination: { name } },
    },
    ...props,
  });
}

cluster('staging', { kuadrantOperator: { replicas: 1 } });
cluster('prod-eu', {
  version: '1.5.1',
  authorino: { replicas: 3 },
  trustee: { tenants: [{ name: 'payments' }, { name: 'research' }] },
});

app.synth();
