import { analysis } from "../lib/analysis.js";
import { post } from "../lib/api.js";
import { watch } from "../lib/cluster.js";
import { fill, h } from "../lib/dom.js";
import { action, empty, heading, notice, select } from "../lib/ui.js";

const EXAMPLE = "Victorian two bedroom mid terrace property with a 40 ft rear garden. No parking.";

export default function tryIt({ domain }, signal) {
  let lang = "en";
  const result = h(
    "div.stack",
    {},
    h(
      "div.card",
      {},
      empty(
        "try",
        "See how a listing is read",
        "Its aspects, the patterns that matched and the verdict on each term will show here.",
      ),
    ),
  );
  const text = h("textarea", { rows: 4, "aria-label": "Listing text", placeholder: EXAMPLE, onkeydown });
  const [domainField, setDomains] = select("Domain", (value) => (domain = value));
  const [langField, setLangs] = select("Language", (value) => (lang = value));
  const submit = action("Analyse", analyse, { class: "primary" });

  async function analyse() {
    text.value ||= EXAMPLE;
    try {
      fill(result, analysis(await post("analyse", { text: text.value, domain, lang })));
    } catch (error) {
      fill(result, notice("error", error.message));
    }
  }

  function onkeydown(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit.click();
  }

  setLangs(
    [
      ["en", "English"],
      ["fr", "French"],
    ],
    lang,
  );
  watch(signal, ({ domains }) => {
    const names = domains.map(({ name }) => name);
    if (!names.includes(domain)) domain = names[0];
    setDomains(names.length ? names.map((name) => [name]) : [["default"]], domain ?? "default");
  });

  const shortcut = h("span.aside.end", {}, h("kbd", {}, "Ctrl"), " + ", h("kbd", {}, "Enter"));
  return [
    heading(
      "Try it",
      "Paste a listing to run it through the serving model. Nothing is published or counted.",
    ),
    h("div.card.body.stack", {}, text, h("div.controls", {}, domainField, langField, shortcut, submit)),
    result,
  ];
}
