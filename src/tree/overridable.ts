/**
 * Lets a subclass of the user's keep a field that has the name of one of a class's attributes. Assigning to a getter
 * throws, so each of the class's own getters is given a setter that makes the value the instance's own.
 * @param declared getters for the attributes that an interface of the class's name declares. The compiler refuses a
 * field that overrides a getter of a class, but not one that overrides a property of an interface.
 */
export function overridableAttributes<T extends object>(
  { prototype }: { prototype: T },
  declared: Partial<T> & ThisType<T> = {},
): void {
  const members = { ...Object.getOwnPropertyDescriptors(prototype), ...Object.getOwnPropertyDescriptors(declared) };
  for (const [name, { get }] of Object.entries<PropertyDescriptor>(members)) {
    if (!get) continue;
    Object.defineProperty(prototype, name, {
      configurable: true,
      get,
      set(this: T, value: unknown) {
        Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
      },
    });
  }
}
