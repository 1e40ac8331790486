import { choice, int64, list, object, type Schema, string } from './schema';

/** The list type of every list of conditions. */
export const keyedByType: Schema = { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['type'] };

export const timestamp = (description: string): Schema => string(description, { format: 'date-time' });

export const observedGeneration = int64('The generation of the spec that this status describes.');

export const condition = object(
  'One aspect of the state of an object.',
  {
    type: string('The aspect, such as Ready.', {
      maxLength: 316,
      pattern: String.raw`^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$`,
    }),
    status: choice('Whether it holds.', ['True', 'False', 'Unknown']),
    reason: string('The cause, as one CamelCase word.', {
      minLength: 1,
      maxLength: 1024,
      pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$',
    }),
    message: string('The cause, for people.', { maxLength: 32768 }),
    lastTransitionTime: timestamp('When the status last changed.'),
    observedGeneration: { ...observedGeneration, minimum: 0 },
  },
  { title: 'StatusCondition', required: ['lastTransitionTime', 'message', 'reason', 'status', 'type'] },
);

/** The older form of a condition, which Authorino and its operator write. */
export const looseCondition = object(
  'One aspect of the state of an object.',
  {
    type: string('The aspect, such as Ready.'),
    status: string('True, False or Unknown.'),
    reason: string('The cause, as one word.'),
    message: string('The cause, for people.'),
    lastTransitionTime: timestamp('When the status last changed.'),
    lastUpdatedTime: timestamp('When this entry was last written.'),
  },
  { required: ['status', 'type'] },
);

export const conditions = list('What the controller last saw, by aspect.', condition, keyedByType);

/** For the kinds whose list of conditions has no list type. */
export const plainConditions = list(conditions.description, condition);

/** The status of a kind, which its controller writes. */
export function status(title: string, fields: Record<string, Schema>, more?: Schema): Schema {
  return object('What the controller reports.', fields, { title, ...more });
}
