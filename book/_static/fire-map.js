// The wildfire grid, cut by the library into each number of sets under each objective.
refold.mount("fire-map", ({ loss, actions, objectives, colours }) => {
  const { element, swatch } = refold;
  const ACTION_COLOURS = [colours[6], colours[4], colours[8]]; // as in the chapter's maps
  const cells = loss[0].map((_, cell) => loss.map((row) => row[cell]));
  const side = Math.sqrt(cells.length);
  const argmin = (values) => values.indexOf(Math.min(...values));
  const counts = Object.keys(objectives.vertex.cuts);

  function map(name, title) {
    const squares = cells.map((_, k) =>
      element("rect", { x: k % side, y: Math.floor(k / side), width: 1, height: 1 }),
    );
    const attributes = { viewBox: `0 0 ${side} ${side}`, role: "img", "aria-label": title };
    const svg = element("svg", { ...attributes, "data-map": name }, ...squares);
    const paint = (values, colour) =>
      squares.forEach((square, k) => {
        square.setAttribute("fill", colour(values[k]));
        square.dataset.value = values[k];
      });
    return { panel: element("div", {}, title, svg), paint };
  }

  const maps = [map("sets", "Sets"), map("chosen", "The set's action"), map("best", "The best action")];
  const options = Object.entries(objectives).map(([value, { name }]) => element("option", { value }, name));
  const objective = element("select", {}, ...options);
  const start = Math.max(0, counts.indexOf("5"));
  const slider = element("input", { type: "range", min: 0, max: counts.length - 1, value: start });
  const shownCount = element("span");
  const summary = element("p", { "aria-live": "polite" });

  function draw() {
    const count = counts[slider.value];
    const labels = objectives[objective.value].cuts[count];
    const sets = Array.from({ length: Math.max(...labels) + 1 }, (_, k) =>
      cells.filter((_, cell) => labels[cell] === k),
    );
    const chosen = sets.map((set) =>
      argmin(actions.map((_, a) => set.reduce((sum, cell) => sum + cell[a], 0))),
    );
    const bySize = [...sets.keys()].sort((a, b) => sets[b].length - sets[a].length);
    const excess = cells.map((cell, k) => cell[chosen[labels[k]]] - Math.min(...cell));
    const regret = excess.reduce((sum, x) => sum + x) / cells.length;
    maps[0].paint(labels, (k) => colours[bySize.indexOf(k) % colours.length]);
    maps[1].paint(labels.map((k) => chosen[k]), (a) => ACTION_COLOURS[a]);
    shownCount.textContent = count;
    slider.setAttribute("aria-valuetext", `${count} sets`);
    summary.replaceChildren(
      `The largest set, in blue, holds ${sets[bySize[0]].length} of the ${cells.length} cells. `,
      "Knowing only the set costs ",
      element("strong", { "data-regret": "" }, regret.toFixed(4)),
      " more than knowing the cell, on average over the cells.",
    );
  }

  maps[2].paint(cells.map(argmin), (a) => ACTION_COLOURS[a]);
  for (const control of [objective, slider]) control.addEventListener("input", draw);
  draw();
  return [
    element("label", {}, "Objective ", objective),
    element("label", {}, "Sets ", slider, shownCount),
    element("div", { class: "panels maps" }, ...maps.map(({ panel }) => panel)),
    element("p", {}, "North is up. Actions: ", ...actions.flatMap((name, a) => [swatch(ACTION_COLOURS[a]), `${name} `])),
    summary,
  ];
});
