import { boolean, object, type Schema, string } from '../../apis/schema';
import { labels } from './names';

/** Prometheus takes no fractions. */
export const prometheusDuration = (description: string, more?: Schema): Schema =>
  string(description, {
    pattern: '^[1-9][0-9]*(s|m|h)$',
    'x-expected': 'a whole number of seconds, minutes or hours, such as 30s or 5m',
    ...more,
  });

/** What every component needs to know of `monitoring`. A stack's section adds the alerts and the dashboards. */
export const monitorsSchema = object(
  "Monitors for the Prometheus operator, which needs that operator's CRDs.",
  {
    enabled: boolean('Turn monitoring on.', { default: false }),
    labels: labels('Labels that your Prometheus selects monitors and rules by.'),
    interval: prometheusDuration('How often to scrape.', { 'x-default': "Prometheus's own" }),
  },
  { title: 'MonitorOptions' },
);
