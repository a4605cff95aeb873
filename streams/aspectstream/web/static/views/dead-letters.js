import { get, poll } from "../lib/api.js";
import { fill, h, region } from "../lib/dom.js";
import { moment, number } from "../lib/format.js";
import { remember } from "../lib/route.js";
import { badge, card, empty, heading, loading, picker, reportTo } from "../lib/ui.js";

const letter = ({ reason, message, topic, partition, offset, time, key, value, size, cut }) =>
  h(
    "article.row",
    {},
    h(
      "div.meta",
      {},
      badge(reason, "error"),
      h(
        "span.muted",
        {},
        `${topic}, partition ${partition}, offset ${offset}`,
        key != null && [", key ", h("code", {}, key)],
      ),
      h("span.muted.end", {}, moment(time)),
    ),
    h("p.remedy", {}, message),
    h("pre", {}, value, cut && h("span.muted", {}, `… (${number(size)} bytes in all)`)),
  );

export default function deadLetters({ reason = "" }, signal) {
  const problem = h("div");
  const content = h("div", {}, h("div.card", {}, loading()));

  const draw = region(content, ({ reasons, letters, complete }, chosen) => {
    if (!reasons.length) {
      return h(
        "div.card",
        {},
        empty(
          "ok",
          "No dead letters",
          "A record that cannot be used shows here, with its cause and how to mend it.",
        ),
      );
    }
    const total = reasons.reduce((sum, { count }) => sum + count, 0);
    const rows = [{ reason: "", count: total }, ...reasons].map((entry) => [
      entry.reason,
      h("span", {}, entry.reason || "All reasons"),
      h("span.num", {}, number(entry.count)),
    ]);
    return h(
      "div.grid.master",
      {},
      card("Reasons", !complete && "of the newest records", picker("Reasons", rows, chosen, choose)),
      card("Original records", `newest ${number(letters.length)}`, letters.map(letter)),
    );
  });

  async function load() {
    const asked = reason;
    const answer = await get("dead-letters", { reason });
    fill(problem);
    if (asked === reason) draw(answer, reason);
  }

  function choose(value) {
    reason = value;
    remember({ reason });
    load().catch(reportTo(problem));
  }

  poll(signal, 3000, load, reportTo(problem));
  return [
    heading(
      "Dead letters",
      "Records that could not be used. Each is kept as it came, and the stream goes on.",
    ),
    problem,
    content,
  ];
}
