import { type ApiObject, App, Chart } from 'cdk8s';
import { mark } from '../../src/tree/marks';

export const GATEWAY_GROUP = 'gateway.networking.k8s.io';
export const listeners = [{ name: 'http', port: 80, protocol: 'HTTP' }];
export const limits = { all: { rates: [{ limit: 5, window: '1s' }] } };

export function chartIn(namespace?: string, app = new App()): Chart {
  return new Chart(app, namespace ?? 'chart', { namespace, disableResourceNameHashes: true });
}

/** A chart that says it is a stack, which is all that the constructs ask of one. */
export function stackIn(namespace: string): Chart {
  const chart = chartIn(namespace);
  mark(chart, { stack: { namespace, version: '1.5.2', options: {} } });
  return chart;
}

export const named = (name: string, namespace?: string) => ({ metadata: { name, namespace } });
export const specOf = (object: ApiObject): any => object.toJson().spec;
