const limitWith = (fields: object) => ({
  namespace: 'a',
  max_value: 1,
  seconds: 1,
  conditions: [],
  variables: [],
  ...fields,
});
/** As kuadrant-operator writes a counter, which it does not escape. */
const counting = (counter: string) => limitWith({ variables: [`descriptors[0]["${counter}"]`] });

const ACCEPTED = [
  limitWith({ max_value: 0, seconds: 0 }),
  limitWith({ conditions: ['descriptors[0]["limit.all__1a2b"] == "1"'] }),
  ...["request.headers['user']", 'zoë', 'a" + "b', 'a\\nb', "auth.?user.orValue('')"].map(counting),
];
const REFUSED = [
  limitWith({ max_value: -1 }),
  limitWith({ conditions: ['a =='] }),
  ...['request.headers["user"]', 'a +\nb', "a.matches('\\d')"].map(counting),
];

/** Limits, and whether Limitador accepts a file that has one. test/live/under-kuadrant.test.ts asks the real server. */
export const LIMITS = [
  ...ACCEPTED.map((limit) => ({ limit, accepted: true })),
  ...REFUSED.map((limit) => ({ limit, accepted: false })),
];
