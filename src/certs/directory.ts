import { X509Certificate } from "node:crypto";
import { join } from "node:path";
import { equalJson } from "../kube/json.ts";
import type { Logger } from "../base/log.ts";
import { failureReporter, pause } from "../base/retry.ts";
import type { Entries } from "./material.ts";
import { loadServingFiles, SERVING_FILES } from "./mounted.ts";
import { readServingFiles, tendDirectory } from "./own-directory.ts";
import { withLoopback } from "./renewal.ts";
import { pollIntervalMs, restMs } from "./timing.ts";
import type { CertificateSettings } from "../plan/config/certificates.ts";
import type { ServingCertificate } from "./types.ts";
import { missingHosts } from "../base/x509.ts";
import { FileBell } from "../base/file-bell.ts";
import { stampOf } from "../base/file-stamps.ts";

export interface DirectoryOptions {
  directory: string;
  hosts: string[];
  settings: CertificateSettings;
  onChange(this: void, certificate: ServingCertificate): void;
  log: Logger;
  signal: AbortSignal;
}

const LOCKED_RETRY_MS = 50;

/**
 * Resolves after the first `onChange`, then follows the folder until the signal aborts. It polls the files'
 * contents, as a watch on a file is lost with the first swap of a symlink.
 */
export async function watchCertificateDirectory(options: DirectoryOptions): Promise<void> {
  const { directory, hosts, settings, onChange, log, signal } = options;
  const tend = tendDirectory(directory, withLoopback(hosts), settings);
  const reportRenewal = failureReporter(log, "cannot renew the certificate");
  const reportReload = failureReporter(log, "the certificate files are unusable: the last good pair is still served");
  const reportExpiry = failureReporter(log, "the serving certificate has expired");
  let loaded: Entries | undefined;
  let serving: ServingCertificate | undefined;

  function load(files: Entries): void {
    if (equalJson(files, loaded)) return;
    const certificate = loadServingFiles(files, (file) => join(directory, file));
    // The same pair without its ca.crt is a folder in the middle of an update.
    if (certificate.cert === serving?.cert) certificate.caBundle ??= serving.caBundle;
    if (certificate.cert !== serving?.cert || certificate.caBundle !== serving.caBundle) {
      onChange(certificate);
      log.info({ directory, notAfter: certificate.notAfter }, "loaded the serving certificate");
      const missing = missingHosts(new X509Certificate(certificate.cert), hosts);
      if (missing.length > 0) log.warn({ directory, hosts: missing }, "tls.crt is not valid for these hosts");
    }
    [loaded, serving] = [files, certificate];
  }

  async function start(): Promise<void> {
    try {
      while (!(await tend(await readServingFiles(directory), true))) {
        if (signal.aborted) return;
        await pause(LOCKED_RETRY_MS, signal);
      }
    } catch (error) {
      // A folder that has become read-only may still hold a good pair.
      try {
        load(await readServingFiles(directory));
      } catch {
        throw error;
      }
      reportRenewal(error);
    }
    load(await readServingFiles(directory));
  }

  async function follow(): Promise<void> {
    const files = SERVING_FILES.map((name) => join(directory, name));
    const bell = new FileBell(pollIntervalMs(settings), signal);
    bell.watch(files);
    for (;;) {
      await Promise.all([pause(pollIntervalMs(settings), signal), bell.rest(restMs(settings))]);
      if (signal.aborted) return;
      if ((await Promise.all(files.map(stampOf))).includes(undefined)) bell.ring();
      try {
        await tend(await readServingFiles(directory), false).catch(reportRenewal);
        load(await readServingFiles(directory));
      } catch (error) {
        reportReload(error);
      }
      if (serving && serving.notAfter.getTime() < Date.now()) reportExpiry(`${directory} has no newer one`);
    }
  }

  await start();
  if (!signal.aborted) void follow();
}
