/** Gives out names for files, constructs and variables. A second one of a name gets a number. */
export class Names {
  readonly #taken: Set<string>;

  constructor(
    private readonly separator: string,
    reserved: readonly string[] = [],
  ) {
    this.#taken = new Set(reserved);
  }

  take(wanted: string): string {
    let name = wanted;
    for (let number = 2; this.#taken.has(name); number++) name = `${wanted}${this.separator}${number}`;
    this.#taken.add(name);
    return name;
  }
}

/** Lower-case letters and digits with dashes, which suit any file system whatever an object is called. */
export function slug(...texts: string[]): string {
  return (
    texts
      .join('-')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? ['x']
  )
    .join('-')
    .slice(0, 100)
    .replace(/-$/, '');
}

/** Such as `toystoreRoute`. */
export function camelCase(...texts: string[]): string {
  return slug(...texts).replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
}
