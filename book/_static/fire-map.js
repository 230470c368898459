// The wildfire grid: the library's sets of cells, and what the scored policies did each test week.
(() => {
  const argmin = (values) => values.indexOf(Math.min(...values));
  const sum = (values) => values.reduce((total, x) => total + x, 0);

  function gridMap(name, title, cellCount) {
    const { element } = refold;
    const side = Math.sqrt(cellCount);
    const squares = Array.from({ length: cellCount }, (_, k) =>
      element("rect", { x: k % side, y: Math.floor(k / side), width: 1, height: 1 }),
    );
    const attributes = { viewBox: `0 0 ${side} ${side}`, role: "img", "aria-label": title };
    const svg = element("svg", { ...attributes, "data-map": name }, ...squares);
    const ring = { r: side / 20, fill: "none", stroke: "#111", "stroke-width": side / 80 };
    // Dark on a white halo, so that it shows on every cell and in either theme.
    const halo = element("circle", { ...ring, stroke: "#fff", "stroke-width": side / 36 });
    const fire = element("circle", ring);
    return {
      panel: element("div", { style: "align-self:end" }, title, svg),
      // An unobserved cell is faint. One whose value is null is left empty.
      paint(values, colour, observed) {
        squares.forEach((square, k) => {
          square.setAttribute("fill", values[k] === null ? "none" : colour(values[k]));
          square.setAttribute("fill-opacity", observed[k] ? 1 : 0.25);
          square.dataset.value = values[k];
        });
      },
      markFire(cell) {
        for (const circle of [halo, fire]) {
          circle.setAttribute("cx", (cell % side) + 0.5);
          circle.setAttribute("cy", Math.floor(cell / side) + 0.5);
        }
        fire.dataset.cell = cell;
        svg.append(halo, fire);
      },
    };
  }

  // The maps stay in one row, so that a phone shows them together with their controls.
  function row(maps) {
    const style = `grid-template-columns:repeat(${maps.length},minmax(0,1fr))`;
    return refold.element("div", { class: "panels maps", style }, ...maps.map(({ panel }) => panel));
  }

  function key(actions, actionColours) {
    const entries = actions.map((name, a) =>
      refold.element("span", { style: "display:inline-block" }, refold.swatch(actionColours[a]), name),
    );
    return refold.element("p", {}, "North is up. Faint cells were not observed. Actions: ", ...entries);
  }

  function menu(entries) {
    const options = entries.map(([value, { name }]) => refold.element("option", { value }, name));
    return refold.element("select", {}, ...options);
  }

  refold.mount("fire-map", ({ loss, observed, actions, actionColours, objectives, colours }) => {
    const { element } = refold;
    const cells = loss[0].map((_, cell) => loss.map((losses) => losses[cell]));
    const counts = Object.keys(objectives.vertex.cuts);
    const titles = { sets: "Sets", chosen: "The set's action", best: "The best action" };
    const maps = Object.entries(titles).map(([name, title]) => gridMap(name, title, cells.length));
    const objective = menu(Object.entries(objectives));
    const start = Math.max(0, counts.indexOf("5"));
    const slider = element("input", { type: "range", min: 0, max: counts.length - 1, value: start });
    const shownCount = element("span");
    const summary = element("p", { "aria-live": "polite" });
    const shown = [...cells.keys()].filter((k) => observed[k]);

    function draw() {
      const count = counts[slider.value];
      const { sets, setActions } = objectives[objective.value].cuts[count];
      const sizes = setActions.map((_, set) => shown.filter((k) => sets[k] === set).length);
      const bySize = [...sizes.keys()].sort((a, b) => sizes[b] - sizes[a]);
      const excess = shown.map((k) => cells[k][setActions[sets[k]]] - Math.min(...cells[k]));
      maps[0].paint(sets, (set) => colours[bySize.indexOf(set) % colours.length], observed);
      maps[1].paint(sets.map((set) => setActions[set]), (a) => actionColours[a], observed);
      shownCount.textContent = count;
      slider.setAttribute("aria-valuetext", `${count} sets`);
      summary.replaceChildren(
        `The largest set, in blue, holds ${sizes[bySize[0]]} of the ${shown.length} observed cells. `,
        "Knowing only the set costs ",
        element("strong", { "data-regret": "" }, (sum(excess) / shown.length).toFixed(4)),
        " more than knowing the cell, on average over them.",
      );
    }

    maps[2].paint(cells.map(argmin), (a) => actionColours[a], observed);
    for (const control of [objective, slider]) control.addEventListener("input", draw);
    draw();
    return [
      element("label", {}, "Objective ", objective),
      element("label", {}, "Sets ", slider, shownCount),
      row(maps),
      key(actions, actionColours),
      summary,
    ];
  });

  refold.mount("fire-weeks", ({ records, actions, actionColours }) => {
    const { element } = refold;
    const cellCount = records[0].bestActions.length;
    const predicted = gridMap("predicted", "Predicted, coloured by the action taken", cellCount);
    const best = gridMap("best-at-fire", "The best action", cellCount);
    const recordMenu = menu([...records.entries()]);
    const policyMenu = menu([...records[0].policies.entries()]);
    const slider = element("input", { type: "range", min: 0, value: 0 });
    const [previous, next] = ["Previous", "Next"].map((x) => element("button", { type: "button" }, x));
    const shownDate = element("span");
    const summary = element("p", { "aria-live": "polite" });

    function draw() {
      const { policies, dates, fires, actionLosses, bestActions, observed } = records[recordMenu.value];
      const { losses, sets, predicted: predictedSets } = policies[policyMenu.value];
      slider.max = dates.length - 1;
      const week = slider.valueAsNumber;
      const [loss, options] = [losses[week], actionLosses[week]];
      const chosen = actions.filter((_, a) => options[a] === loss); // two only if they tie
      const isPredicted = (cell) => !sets || sets[cell] === predictedSets[week];
      const painted = bestActions.map((_, cell) => (isPredicted(cell) ? options.indexOf(loss) : null));
      predicted.paint(painted, (a) => actionColours[a], observed);
      best.paint(bestActions, (a) => actionColours[a], observed);
      for (const map of [predicted, best]) map.markFire(fires[week]);
      shownDate.textContent = dates[week];
      slider.setAttribute("aria-valuetext", dates[week]);
      [previous.disabled, next.disabled] = [week === 0, week === dates.length - 1];
      summary.replaceChildren(
        sets
          ? `The largest fire, in the ring, was ${isPredicted(fires[week]) ? "inside" : "outside"} the prediction. `
          : "The ring is the largest fire. This policy picks no one place, so its action fills the map. ",
        "It chose ",
        element("strong", { "data-chosen": "" }, chosen.join(" or ")),
        " and lost ",
        element("strong", { "data-loss": "" }, loss.toFixed(4)),
        ` (${actions.map((name, a) => `${name} ${options[a].toFixed(4)}`).join(", ")}).`,
      );
    }

    for (const control of [recordMenu, policyMenu, slider]) control.addEventListener("input", draw);
    for (const [button, step] of [[previous, -1], [next, 1]]) {
      button.addEventListener("click", () => {
        slider.stepUp(step);
        draw();
      });
    }
    draw();
    return [
      element("label", {}, "Data set ", recordMenu),
      element("label", {}, "Policy ", policyMenu),
      element("label", {}, "Week ", slider, shownDate),
      element("span", { style: "white-space:nowrap" }, previous, next),
      row([predicted, best]),
      key(actions, actionColours),
      summary,
    ];
  });
})();
