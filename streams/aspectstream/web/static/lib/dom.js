// Every node is made here. Strings become text nodes and nothing parses HTML, so listings stay text.

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The content security policy forbids the style attribute, but not its object model.
    else if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** h("p.note", {title}, "text", node, [more]) */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = build(document.createElement(tag), attributes, children);
  element.classList.add(...classes);
  return element;
}

export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of present(children)) element.append(child);
  return element;
}

/** A function that redraws `element` only when its data changes, so that polling keeps focus and selection. */
export function region(element, draw) {
  let drawn;
  return (...data) => {
    const next = JSON.stringify(data);
    if (next === drawn) return;
    drawn = next;
    const focused = element.contains(document.activeElement) && document.activeElement.dataset.key;
    const scrolled = element.firstElementChild?.scrollTop;
    fill(element, draw(...data));
    if (scrolled) element.firstElementChild?.scrollTo(0, scrolled);
    if (focused) element.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  };
}
