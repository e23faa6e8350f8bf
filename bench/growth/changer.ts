// A process that changes ConfigMaps at the rate that its parent asks for, off the load generator's thread.
import { Pool } from "undici";
import { CONFIG_MAPS, configMap, settingsName } from "../workloads/settings.ts";

const CONNECTIONS = 32;
/** In changes. Names that come and go would show a leak of keys, which updates alone cannot. */
const LIFETIME = 1000;

export interface ChangerSetUp {
  readonly url: string;
  readonly ca: string;
  readonly token: string;
  readonly objects: number;
}

export interface ChangerProgress {
  /** Every object exists. */
  filled: boolean;
  changes: number;
  /** Those of the changes that stored an object. */
  stored: number;
  fault?: string;
}

const { url, ca, token, objects } = JSON.parse(process.env.CHANGER ?? "") as ChangerSetUp;
const pool = new Pool(url, { connections: CONNECTIONS, connect: { ca } });
const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
const progress: ChangerProgress = { filled: false, changes: 0, stored: 0 };
let [rate, credit, inFlight, serial] = [0, 0, 0, 0];

async function call(method: string, name: string): Promise<void> {
  const path = method === "POST" ? CONFIG_MAPS : `${CONFIG_MAPS}/${name}`;
  const body = method === "DELETE" ? undefined : configMap(name, serial);
  const answer = await pool.request({ method, path, headers, body });
  await answer.body.dump();
  if (answer.statusCode >= 300) throw new Error(`${method} of the ConfigMap ${name} answered ${answer.statusCode}`);
}

/** Of ten changes, eight are updates, one makes a new object and one deletes an earlier such. */
async function change(number: number): Promise<void> {
  const isDeletion = number % 10 === 9 && number > LIFETIME;
  if (isDeletion) await call("DELETE", `passing-${number - LIFETIME - 1}`);
  else if (number % 10 === 8) await call("POST", `passing-${number}`);
  else await call("PUT", settingsName(Math.floor(Math.random() * objects)));
  progress.changes++;
  if (!isDeletion) progress.stored++;
}

let lastMs = performance.now();

function pump(): void {
  const nowMs = performance.now();
  // A cluster that falls behind is not made to catch up by more than a second's worth.
  credit = Math.min(rate, credit + ((nowMs - lastMs) * rate) / 1000);
  lastMs = nowMs;
  for (; credit >= 1 && inFlight < CONNECTIONS; credit--, inFlight++) {
    void change(++serial)
      .catch((error) => (progress.fault ??= String(error)))
      .finally(() => inFlight--);
  }
}

process.on("disconnect", () => process.exit());
process.on("message", (wanted: number) => (rate = wanted));
setInterval(() => process.send?.(progress), 50);

let made = 0;
await Promise.all(
  Array.from({ length: CONNECTIONS }, async () => {
    while (made < objects) await call("POST", settingsName(made++));
  }),
);
progress.filled = true;
setInterval(pump, 4);
