import { UmbrellaError } from '../../core/finding';

/** A package that the checks need could not be loaded. It says nothing about the stack, so it is never a finding. */
export class LibraryError extends UmbrellaError {
  constructor(name: string, cause: unknown) {
    const [reason] = String((cause as Error | undefined)?.message ?? cause).split('\n');
    super(
      `the checks cannot run, because cdk8s-umbrella cannot load ${name}: ${reason}\n` +
        '  Your stack is not at fault. Install cdk8s-umbrella again, and do not mock or remap its dependencies.',
    );
    this.name = 'LibraryError';
    this.cause = cause;
  }
}

/** Loads a package on its first use. Whatever catches errors around this must let a `LibraryError` pass. */
export function loadLibrary<T>(name: string, load: () => T): T {
  try {
    return load();
  } catch (error) {
    throw new LibraryError(name, error);
  }
}
