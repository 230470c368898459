// What the two widgets share. Each mounts on an element that holds its data as JSON.
window.refold = {
  element(tag, attributes = {}, ...children) {
    const svg = ["svg", "rect", "polygon", "circle", "text"].includes(tag);
    const made = svg
      ? document.createElementNS("http://www.w3.org/2000/svg", tag)
      : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  },

  swatch(colour) {
    return refold.element("span", { class: "swatch", style: `background:${colour}` });
  },

  mount(kind, build) {
    document.addEventListener("DOMContentLoaded", () => {
      for (const root of document.querySelectorAll(`[data-widget="${kind}"]`)) {
        root.replaceChildren(...build(JSON.parse(root.dataset.content)));
      }
    });
  },
};
