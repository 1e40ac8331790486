/** NVIDIA's devices: the policies that judge them, the traffic that their verifier needs, and what can go wrong. */
import * as v from '../../values';
import { needsDirect, type Tenant } from './tenant';

/** One policy serves GPUs, switches and their topology. Every claim starts out as not affirming. */
const HEAD = `package policy

import rego.v1

default hardware := 97

default executables := 33

default configuration := 36

trust_claims := {"executables": executables, "hardware": hardware, "configuration": configuration}

extensions := []

# Any version will do until the reference value lists some.
allowed(name, _) if query_reference_value(name) == null

allowed(name, version) if version in query_reference_value(name)
`;

/**
 * The local verifier proves that a genuine GPU made the report, and judges nothing in it. Only the measurements tell
 * trusted firmware and settings from others, so they are required.
 */
const LOCAL = `${HEAD}
hardware := 2 if input.nvidia.arch == "Hopper"

executables := 3 if {
  known := query_reference_value("nvidia_measurements")
  is_array(known)
  some expected in known
  is_object(expected)
  count(expected) > 0
  every index, digest in expected {
    input.nvidia.measurements[index] == digest
  }
}

configuration := 2 if {
  allowed("allowed_driver_versions", input.nvidia.config.driver_version)
  allowed("allowed_vbios_versions", input.nvidia.config.vbios_version)
}
`;

/** Trustee's own policy for these claims ignores NVIDIA's overall verdict, and affirms versions that are not listed. */
const REMOTE = `${HEAD}
device := "gpu" if "x-nvidia-gpu-arch-check" in object.keys(input.nvidia)

else := "switch"

firmware := {"gpu": ["driver", "vbios"], "switch": ["bios"]}

bios := {"gpu": "vbios", "switch": "bios"}

claim(words) := input.nvidia[concat("-", array.concat(["x-nvidia", device], words))]

trusted(chain) if {
  chain["x-nvidia-cert-status"] == "valid"
  chain["x-nvidia-cert-ocsp-status"] == "good"
}

refused if input.nvidia["x-nvidia-overall-att-result"] == false

refused if input.nvidia["x-nvidia-gpu-driver-rim-cert-chain"]["x-nvidia-cert-ocsp-status"] == "revoked"

# Trustee makes this evidence itself, when the devices, which are each judged too, form a whole board.
board if {
  input.nvidia.gpu_count == 8
  input.nvidia.switch_count == 4
}

hardware := 2 if {
  not refused
  trusted(claim(["attestation-report-cert-chain"]))
  claim(["arch-check"]) == true
  every step in ["parsed", "signature-verified", "nonce-match", "cert-chain-fwid-match"] {
    claim(["attestation-report", step]) == true
  }
}

hardware := 2 if board

executables := 3 if {
  input.nvidia.measres == "success"
  trusted(claim([bios[device], "rim-cert-chain"]))
  every part in firmware[device] {
    every step in ["fetched", "schema-validated", "signature-verified", "version-match", "measurements-available"] {
      claim([part, "rim", step]) == true
    }
  }
}

executables := 3 if board

versions_allowed if {
  allowed("allowed_driver_versions", input.nvidia["x-nvidia-gpu-driver-version"])
  allowed("allowed_vbios_versions", input.nvidia["x-nvidia-gpu-vbios-version"])
}

versions_allowed if allowed("allowed_switch_bios_versions", input.nvidia["x-nvidia-switch-bios-version"])

configuration := 2 if {
  input.nvidia.secboot == true
  input.nvidia.dbgstat == "disabled"
  versions_allowed
}

configuration := 2 if board
`;

/** The policy for GPUs and switches, where they have one apart from the processor's. */
export function deviceRego({ options, nvidia }: Tenant): v.Opt<string> {
  const own = v.unlessEmpty(options.section('attestationPolicy').value('deviceRego'));
  return v.orElse(own, v.when(nvidia.defaultPolicy, v.when(nvidia.remote, REMOTE, LOCAL)));
}

export const isReadyMade = (rego: unknown): boolean => rego === LOCAL || rego === REMOTE;

/** A NetworkPolicy cannot name a host. Port 443 stays with `verifierUrl`, since the keys always come from NVIDIA. */
export function nvidiaEgress({ options, nvidia }: Tenant): v.Opt<object> {
  if (v.isNever(nvidia.remote)) return undefined;
  const url = options.section('nvidia').value('verifierUrl');
  const stated = v.unlessEmpty(v.find(v.find(v.find(url, '^[a-z]+://[^/]*'), ':[0-9]+$'), '[0-9]+'));
  const port = v.quantity(v.orElse(stated, v.when(v.matches(url, '^http:'), '80', '443')), '');
  const ports = [{ protocol: 'TCP', port: 443 }, v.when(v.not(v.eq(port, 443)), { protocol: 'TCP', port })];
  const proxied = v.isSet(options.section('proxy').value('httpsProxy'));
  const wanted = v.orElse(options.section('networkPolicy').value('nvidia'), v.not(proxied));
  return v.when(v.and(nvidia.remote, wanted), { ports });
}

export function checkNvidia(tenant: Tenant): void {
  const { options, nvidia, attestationPolicy } = tenant;
  const section = options.section('nvidia');
  const [url, asked] = [section.value('verifierUrl'), section.value('defaultPolicy')];
  const own = v.unlessEmpty(options.section('attestationPolicy').value('deviceRego'));
  section.refuse(
    v.and(v.not(nvidia.used), v.or(v.isSet(url), asked)),
    'type',
    'is required',
    needsDirect(tenant, 'Set it to Local or Remote.'),
  );
  section.refuse(
    v.and(asked, v.isSet(own)),
    'defaultPolicy',
    'is on, beside attestationPolicy.deviceRego',
    'Keep one of them.',
  );
  if (v.isNever(nvidia.used)) return;
  section.warn(
    v.and(nvidia.used, v.not(nvidia.remote), v.isSet(url)),
    'verifierUrl',
    'has no effect with type: Local',
    'Set type to Remote, or remove it.',
  );
  section.warn(
    v.and(nvidia.remote, v.matches(url, '^http:')),
    'verifierUrl',
    "is plain HTTP, so anyone on the path can answer with another GPU's result",
    'Use HTTPS.',
  );
  const judge = v.orElse(own, attestationPolicy.rego);
  section.warn(
    v.and(nvidia.used, v.not(nvidia.defaultPolicy), v.isSet(judge), v.not(v.contains(judge, 'nvidia'))),
    'type',
    "is set, but your attestation policy judges the GPUs and never reads NVIDIA's evidence",
    needsDirect(
      tenant,
      'Read input.nvidia in attestationPolicy.deviceRego, or set nvidia.defaultPolicy to true and leave deviceRego out.',
    ),
  );
}
