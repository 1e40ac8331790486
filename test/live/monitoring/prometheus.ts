/** A real Prometheus, and the questions that the alerts and the panels will ask of it. */
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { REDIS } from '../../components/support';
import { endpointsOf, monitored, queriesIn, rulesIn } from '../../components/monitoring/support';
import { Daemons, eventually, freePort } from '../../support/processes';

const STACK = monitored({ limitador: { storage: REDIS } });
/** The programs' metrics, by how their names start. */
export const METRICS = {
  kuadrantOperator: /^kuadrant_(ready|exists|dependency|policies)/,
  gateway: /^kuadrant_(hits|denied|errors)/,
  dnsOperator: /^dns_/,
  authorino: /^auth_server_/,
  limitador: /^(authorized_|limited_|datastore_)/,
  trustee: /^kbs_/,
};

/** A selector in an alert or a panel, and the labels that its result is grouped by. */
export interface Use {
  readonly selector: string;
  readonly labels: readonly string[];
}

/** In our queries, each selector follows its own `by`, or has none and is the argument of a plain `max` or `sum`. */
export const USES: readonly Use[] = [...rulesIn(STACK), ...queriesIn(STACK)].flatMap(({ expr }) =>
  [...expr.matchAll(/(?:by \(([^)]*)\) )?\((?:\w+\()*([a-z]+_[a-z_]+(?:\{[^}]*\})?)(?=[[),])/g)].map(
    ([, by = '', selector]) => ({ selector, labels: by.split(', ').filter(Boolean) }),
  ),
);

export interface Target {
  /** One of ours, which gives the paths, the scheme and the server's name. */
  readonly monitor: any;
  readonly port: number;
  readonly namespace: string;
  readonly deployment: string;
  /** The root that the monitor refers to. */
  readonly ca?: string;
}

export class Prometheus {
  readonly #dir = mkdtempSync(join(tmpdir(), 'umbrella-prometheus-'));
  readonly #daemons = new Daemons(this.#dir);
  #port = 0;

  /** Gives each target the labels that the Prometheus operator would. */
  async start(...targets: Target[]): Promise<this> {
    const scrapes = targets.flatMap(({ monitor, port, namespace, deployment, ca }) => {
      const caFile = ca && join(this.#dir, `${deployment}.crt`);
      if (caFile) writeFileSync(caFile, ca);
      return endpointsOf(monitor).map(({ path, scheme, tlsConfig }) => ({
        job_name: deployment + path,
        metrics_path: path,
        scheme,
        tls_config: tlsConfig && { ca_file: caFile, server_name: tlsConfig.serverName },
        static_configs: [
          { targets: [`127.0.0.1:${port}`], labels: { namespace, pod: `${deployment}-7d9f8c6b5-x2x4z` } },
        ],
      }));
    });
    const config = join(this.#dir, 'prometheus.yaml');
    writeFileSync(config, JSON.stringify({ global: { scrape_interval: '2s' }, scrape_configs: scrapes }));
    this.#port = await freePort();
    this.#daemons.start('prometheus', [
      `--config.file=${config}`,
      `--storage.tsdb.path=${join(this.#dir, 'data')}`,
      `--web.listen-address=127.0.0.1:${this.#port}`,
    ]);
    await eventually(
      'every target to be up',
      async () => (await this.query('up == 1')).length === scrapes.length,
      90_000,
    );
    return this;
  }

  /** The labels of each series in the result. */
  async query(expr: string): Promise<Record<string, string>[]> {
    const body = new URLSearchParams({ query: expr });
    const answer: any = await (
      await fetch(`http://127.0.0.1:${this.#port}/api/v1/query`, { method: 'POST', body })
    ).json();
    if (answer.status !== 'success') throw new Error(`${expr}: ${answer.error}`);
    return answer.data.result.map(({ metric }: any) => metric);
  }

  /** Waits until every selector of these metrics finds a series with all its labels, and every such panel has lines. */
  async expectAll(metrics: RegExp): Promise<void> {
    const uses = USES.filter(({ selector }) => metrics.test(selector));
    const panels = queriesIn(STACK, '1m').filter(({ expr }) => uses.some(({ selector }) => expr.includes(selector)));
    const wanted: Use[] = [
      ...uses,
      ...panels.map(({ expr, legendFormat }) => ({ selector: expr, labels: legendFormat.match(/\w+(?=}})/g) ?? [] })),
    ];
    const missing = async () => {
      const results = await Promise.all(wanted.map(({ selector }) => this.query(selector)));
      return wanted.filter(({ labels }, index) => !results[index]!.some((it) => labels.every((key) => key in it)));
    };
    await eventually('every metric', async () => (await missing()).length === 0, 40_000).catch(() => undefined);
    expect(uses).not.toEqual([]);
    expect(await missing()).toEqual([]);
  }

  /** What an alert's expression gives now, without its wait, and with its rates over a shorter time. */
  alert(name: string): Promise<Record<string, string>[]> {
    return this.query(
      rulesIn(STACK)
        .find(({ alert }) => alert === name)
        .expr.replace(/\[\d+m\]/g, '[12s]'),
    );
  }

  /** @param meanwhile keeps up the traffic that the alert is about */
  fires(name: string, meanwhile?: () => Promise<unknown>): Promise<Record<string, string>> {
    const probe = async () => (await meanwhile?.(), (await this.alert(name))[0]!);
    return eventually(`${name} to fire`, probe, 60_000);
  }

  stop(): Promise<void> {
    return this.#daemons.stop();
  }
}

/** Gives each test of the enclosing `describe` a Prometheus, and stops it and whatever else the test has started. */
export function usePrometheus(): { start(...targets: Target[]): Promise<Prometheus>; stops: (() => Promise<void>)[] } {
  const stops: (() => Promise<void>)[] = [];
  afterEach(() => Promise.all(stops.splice(0).map((stop) => stop())));
  return {
    stops,
    start(...targets) {
      const prometheus = new Prometheus();
      stops.push(() => prometheus.stop());
      return prometheus.start(...targets);
    },
  };
}
