// The parts of a kubeconfig that Sluice reads. As in kubectl, other keys are ignored, and a null is an empty value.
import { z } from "zod";

const text = z.string().nullish();
const orEmpty = text.transform((it) => it ?? "");
const texts = z.array(orEmpty).nullish();
const flag = z.boolean().nullish();
const named = z.array(z.looseObject({ name: orEmpty }).nullable()).nullish();

const base64 = z
  .string()
  .regex(/^[\w+/=\s]*$/, "expected base64")
  .transform((data) => Buffer.from(data, "base64").toString())
  .nullish();

const unsupported = (advice: string) =>
  z
    .unknown()
    .refine((value) => !value, `not supported; ${advice}`)
    .optional();

export const fileSchema = z.object({
  kind: z.literal(["Config", ""], "expected Config").nullish(),
  "current-context": text,
  contexts: named,
  clusters: named,
  users: named,
});

export const contextSchema = z.object({ cluster: z.string(), user: text, namespace: text });

export const clusterSchema = z.object({
  server: z.string(),
  "certificate-authority": text,
  "certificate-authority-data": base64,
  "tls-server-name": text,
  "insecure-skip-tls-verify": flag,
  "proxy-url": text,
  extensions: named,
});

const execSchema = z.object({
  apiVersion: z.enum(["client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"]),
  command: z.string().min(1),
  args: texts,
  env: z.array(z.object({ name: z.string(), value: orEmpty })).nullish(),
  installHint: text,
  provideClusterInfo: flag,
  interactiveMode: z.enum(["Never", "IfAvailable", "Always", ""]).nullish(),
});

export const userSchema = z.object({
  "client-certificate": text,
  "client-certificate-data": base64,
  "client-key": text,
  "client-key-data": base64,
  token: text,
  tokenFile: text,
  exec: execSchema.nullish(),
  as: text,
  "as-uid": text,
  "as-groups": texts,
  "as-user-extra": z.record(z.string(), texts).nullish(),
  "auth-provider": unsupported("use an exec plugin"),
  username: unsupported("use a token or a client certificate"),
  password: unsupported("use a token or a client certificate"),
});

export type ExecConfig = z.infer<typeof execSchema>;
export type ClusterConfig = z.infer<typeof clusterSchema>;
export type UserConfig = z.infer<typeof userSchema>;
