// The buttons that change the cluster, and a replay's progress.

import { post } from "./api.js";
import { refresh } from "./cluster.js";
import { h } from "./dom.js";
import { moment, number, plural } from "./format.js";
import { icon } from "./icons.js";
import { action, card, confirm, notice } from "./ui.js";

const PHASES = {
  spellings: "Step 1 of 3: learning spellings",
  counts: "Step 2 of 3: counting phrases",
  events: "Step 3 of 3: emitting events",
};
const RECENT_SECONDS = 900;

async function change(path, body, message) {
  await post(path, body);
  await refresh();
  return message;
}

export const induceButton = (domain) =>
  action(
    [icon("induce"), "Induce"],
    () => change("induce", { domain }, `Induced ${domain ?? "every domain"}.`),
    {
      "data-key": `induce ${domain}`,
      title: "Learn a new model from the counts now",
    },
  );

export const pinButton = (domain, version) =>
  action(
    [icon("pin"), "Pin"],
    () => change("pin", { domain, version }, `Pinned ${domain} to version ${version}.`),
    {
      "data-key": `pin ${domain} ${version}`,
      title: "Serve this version until it is unpinned",
    },
  );

export const unpinButton = (domain, version) =>
  action(
    [icon("pin"), "Unpin"],
    () => change("unpin", { domain }, `Unpinned ${domain}: its newest model serves.`),
    {
      "data-key": `pin ${domain} ${version}`,
    },
  );

export function replayButton(domain) {
  async function replay() {
    const { live, warnings } = await post("replay", { domain, dry_run: true });
    const about = `The input is read again, the models are learned afresh, and ${plural(live, "listing")} will be emitted again. The present models serve meanwhile.`;
    const body = h(
      "div.stack",
      {},
      h("p", {}, about),
      warnings.map((warning) => notice("warning", warning)),
    );
    if (await confirm(`Replay ${domain ?? "every domain"}?`, body, "Start replay")) {
      return change("replay", { domain }, "The replay has started.");
    }
  }
  return action([icon("replay"), "Replay"], replay, { "data-key": `replay ${domain}` });
}

/** A failed replay is among the cluster's problems, so it is not told twice. */
export function replayProgress(replay) {
  if (!replay || replay.phase === "failed") return null;
  const { domain, phase, done, total, started } = replay;
  const what = domain ?? "every domain";
  if (phase === "done") {
    return (
      Date.now() / 1000 - started < RECENT_SECONDS &&
      notice("ok", `The replay of ${what} that began at ${moment(started)} is complete.`)
    );
  }
  const bar = h("progress", { "aria-label": "Replay", max: total || 1, value: done });
  return card(
    `Replaying ${what}`,
    `${number(done)} of ${number(total)}`,
    h("div.body", {}, PHASES[phase], bar),
  );
}
