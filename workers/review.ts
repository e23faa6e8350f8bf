import { inheritPrinting } from "../src/base/printed.ts";
import type { WorkerMessage, WorkerTask } from "../src/gateway/pool/protocol.ts";
import { createWorkerJudge, type WorkerSetup } from "../src/gateway/worker/judge.ts";
import { serveQueue } from "../src/gateway/worker/loop.ts";

inheritPrinting();

export default async function review(task: WorkerTask<WorkerSetup>): Promise<never> {
  const judge = await createWorkerJudge(task.id, task.setup);
  return serveQueue(task, judge);
}
