import { scratch, umbrella, writeTree } from '../support/cli';
import { CONTROL_PLANE, eventually } from '../support/control-plane';
import { applyAll, forbidden } from './support/node';
import { describeLive } from './support/programs';
import { exampleObjects, POLICIES, PROGRAMS, STACK, useWorld } from './support/world';

const BOTH_LINES = [...PROGRAMS, 'kuadrant-operator-1.4', 'extensions-1.4'];

describeLive(BOTH_LINES, [...CONTROL_PLANE, 'upstream'], 'Kuadrant 1.4 under its real operator, and then 1.5', () => {
  const world = useWorld();
  const cwd = scratch();
  function run(version: string, ...argv: string[]) {
    writeTree(cwd, { 'umbrella.json': JSON.stringify({ ...STACK, version }) });
    return umbrella([...argv, '--kubeconfig', world.cluster.kubeconfig, '--timeout', '4m'], { cwd });
  }
  const filtersWithModule = async () =>
    (await world.all('envoyfilters')).filter(({ spec }) => JSON.stringify(spec).includes('envoy.filters.http.wasm'));

  test("1.4 enforces the main example's policies through a WasmPlugin, with no request forbidden", async () => {
    expect(await run('1.4.6', 'apply')).toMatchObject({ status: 0 });
    await applyAll(world.cluster, exampleObjects());
    await world.until(POLICIES, 'Enforced', 4);
    expect(await world.all('wasmplugins')).toMatchObject([
      { spec: { url: expect.stringMatching(/wasm-shim:v0.12.3$/) } },
    ]);
    expect(await filtersWithModule()).toEqual([]);
    expect(await world.all('limitadors')).toMatchObject([{ spec: { limits: [{ max_value: 100 }] } }]);
    expect(world.node.started('kuadrant-operator')).toBe(1);
    expect(await run('1.4.6', 'diff')).toMatchObject({ status: 0 });
    expect(forbidden(world.cluster)).toEqual([]);
  });

  test('the preview names that WasmPlugin, and 1.5 replaces it with an EnvoyFilter', async () => {
    const [{ metadata }] = await world.all('wasmplugins');
    const policies = (await world.all(POLICIES)).map((each) => each.metadata.uid);
    const preview = await run('1.5.2', 'preflight');
    expect(preview).toMatchObject({
      status: 0,
      stdout: expect.stringContaining(`WasmPlugin ${metadata.namespace}/${metadata.name}`),
    });
    expect(preview.stdout).not.toContain('crd-change');

    expect(await run('1.5.2', 'apply', '--yes')).toMatchObject({ status: 0 });
    await eventually(
      'the filter to replace the plugin',
      async () => (await world.all('wasmplugins')).length === 0 && (await filtersWithModule()).length === 1,
      120_000,
    );
    await world.until(POLICIES, 'Enforced', 4);
    expect((await world.all(POLICIES)).map((each) => each.metadata.uid)).toEqual(policies);
    expect(await run('1.5.2', 'diff')).toMatchObject({ status: 0 });
    // The old pod outlives its role by a moment.
    expect(forbidden(world.cluster).filter((request) => !request.includes('wasmplugins'))).toEqual([]);
  });
});
