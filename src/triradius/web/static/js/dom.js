// Building the page. Text always goes in as text, never as markup.

export const $ = (selector) => document.querySelector(selector);

export function el(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child != null && child !== false));
  return node;
}

export function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** As `replaceChildren`, but children that stay are not touched, so they keep their focus and layout. */
export function arrange(parent, nodes) {
  for (const child of [...parent.children]) if (!nodes.includes(child)) child.remove();
  nodes.forEach((node, i) => parent.children[i] === node || parent.insertBefore(node, parent.children[i] ?? null));
}

/** The rows of a description list, less those without a value. */
export function terms(pairs) {
  return pairs
    .filter(([, value]) => value != null)
    .flatMap(([term, value]) => [el("dt", {}, term), el("dd", {}, value)]);
}

let toastTimer;

/** A passing message; a problem stays until it is clicked or replaced. */
export function toast(message, { problem = false } = {}) {
  const node = Object.assign($("#toast"), { textContent: message, hidden: false });
  node.classList.toggle("problem", problem);
  node.onclick = () => (node.hidden = true);
  clearTimeout(toastTimer);
  if (!problem) toastTimer = setTimeout(node.onclick, 4000);
}

export const complain = (error) => toast(error.message, { problem: true });
