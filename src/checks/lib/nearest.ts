import { nearest as nearestOf } from '../../options/nearest';

/** The known word that a mistyped one most likely stands for. */
export function nearest(word: string, known: readonly string[]): string | undefined {
  const best = nearestOf(word, known);
  return best?.close ? best.name : undefined;
}
