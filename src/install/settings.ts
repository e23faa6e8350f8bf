export const OUTPUTS = ["objects", "crds", "values"] as const;

/** The chart's sections that are off by default, and that `--with` turns on. */
export const EXTRAS = ["serviceMonitor", "alerts", "dashboard", "networkPolicy"] as const;

export interface Image {
  readonly repository: string;
  readonly tag?: string;
  readonly digest?: string;
}

export interface ManifestFlags {
  readonly config: string;
  readonly namespace: string;
  readonly image?: Image;
  readonly replicas: number;
  readonly tlsSecret?: string;
  readonly openshiftDefaults: boolean;
  readonly policyCrds: boolean;
  /** Where to find the policy objects whose needs are to be granted too. */
  readonly state?: string;
  readonly kubeconfig?: string;
  readonly with?: readonly (typeof EXTRAS)[number][];
  readonly output: (typeof OUTPUTS)[number];
}

const IMAGE =
  /^(?<repository>(?:[\w.-]+:\d+\/)?[\w][\w./-]*)(?::(?<tag>\w[\w.-]{0,127}))?(?:@(?<digest>sha256:[0-9a-f]{64}))?$/;

export function parseImage(text: string): Image | undefined {
  const { repository, tag, digest } = IMAGE.exec(text)?.groups ?? {};
  return repository === undefined ? undefined : { repository, tag, digest };
}
