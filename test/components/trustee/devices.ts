/** Claims in the shapes that Trustee's NVIDIA verifiers give, and the verdict that each deserves. */
const CHAIN = { 'x-nvidia-cert-status': 'valid', 'x-nvidia-cert-ocsp-status': 'good' };
const REPORT = ['parsed', 'signature-verified', 'nonce-match', 'cert-chain-fwid-match'];
const RIM = ['fetched', 'schema-validated', 'signature-verified', 'version-match', 'measurements-available'];

function remoteClaims(device: string, versions: Record<string, string>): Record<string, unknown> {
  const own = [
    ['arch-check', true],
    ['attestation-report-cert-chain', CHAIN],
    ...REPORT.map((step) => [`attestation-report-${step}`, true]),
    ...Object.entries(versions).flatMap(([part, version]) => [
      [`${part}-version`, version],
      [`${part}-rim-cert-chain`, CHAIN],
      ...RIM.map((step) => [`${part}-rim-${step}`, true]),
    ]),
  ];
  return {
    ...Object.fromEntries(own.map(([name, value]) => [`x-nvidia-${device}-${name}`, value])),
    'x-nvidia-overall-att-result': true,
    measres: 'success',
    secboot: true,
    dbgstat: 'disabled',
  };
}

export const REMOTE_GPU = remoteClaims('gpu', { driver: '575.28', vbios: '96.00.AF.00.01' });
export const REMOTE_SWITCH = remoteClaims('switch', { bios: '96.10.6D.00.01' });
export const BOARD = { gpu_count: 8, switch_count: 4 };
export const LOCAL_GPU = {
  arch: 'Hopper',
  config: { driver_version: '550.90.07', vbios_version: '96.00.9f.00.01' },
  measurements: { 1: '00', 5: 'a5', 6: 'a6' },
};

/** The claims with one check failed, for each check in them. */
export function withEachFailure(claims: Record<string, unknown>): [string, object][] {
  return Object.entries(claims).flatMap(([name, value]): [string, object][] => {
    const failed = (bad: unknown): [string, object] => [name, { ...claims, [name]: bad }];
    if (value === CHAIN) {
      const revoked = failed({ ...CHAIN, 'x-nvidia-cert-ocsp-status': 'revoked' });
      return name.includes('driver') ? [revoked] : [revoked, failed({ ...CHAIN, 'x-nvidia-cert-status': 'expired' })];
    }
    if (value === true) return name.includes('overall') ? [failed(false)] : [failed(false), failed(undefined)];
    return name.endsWith('-version') ? [] : [failed('other'), failed(undefined)];
  });
}
