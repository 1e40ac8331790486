/**
 * The command and the app that it runs may each have their own copy of this package, of different releases. The copies
 * meet in the marks on constructs (`tree/marks.ts`) and in four slots on `globalThis`. Every release reads these by
 * their names, so a slot may gain a field, but may not be renamed, merged with another or dropped.
 *
 * - `capture`: how `synthesize(app)` hands an app to the command. See `synth/capture.ts`.
 * - `expr`: the one class of deferred values. With a class each, the command would take the app's for plain maps.
 * - `tokens`: how the command has the app's exposed values stand open. See `values/token.ts`.
 * - `vendor`: how `umbrella vendor` learns which charts the app needs. See `vendoring/index.ts`.
 */
export function slot<T>(name: 'capture' | 'expr' | 'tokens' | 'vendor'): { value: T | undefined } {
  const [slots, key] = [globalThis as Record<symbol, T | undefined>, Symbol.for(`cdk8s-umbrella.${name}`)];
  return {
    get value() {
      return slots[key];
    },
    set value(value) {
      slots[key] = value;
    },
  };
}
