// The cluster's overview, polled once for the shell and every view.

import { get, poll } from "./api.js";

const listeners = new Set();
let latest;

export async function refresh() {
  const { status, ...trends } = await get("overview");
  const domains = Object.entries(status.domains).map(([name, domain]) => ({ name, ...domain }));
  latest = { ...status, ...trends, domains };
  for (const listener of listeners) listener(latest);
}

export function connect(onError) {
  poll(new AbortController().signal, 2000, refresh, onError);
}

/** Call `listener` with the overview now, if there is one, and with each new one until `signal` aborts. */
export function watch(signal, listener) {
  listeners.add(listener);
  signal?.addEventListener("abort", () => listeners.delete(listener));
  if (latest) listener(latest);
}
