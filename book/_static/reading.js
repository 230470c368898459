// Aids to reading, mostly on a narrow screen: tables, folded evidence, figures and the contents.
document.addEventListener("DOMContentLoaded", () => {
  const { element } = refold;

  // A browser would squeeze a column of prose to one word a line before it let a table scroll.
  for (const cell of document.querySelectorAll(".bd-article .table :is(th, td)")) {
    const text = cell.textContent.trim();
    // All six columns of a table of verdicts must fit a laptop's screen.
    const most = cell.closest("table").querySelector(".verdict") ? (cell.cellIndex ? 8 : 18) : 24;
    if (text.split(" ").length > 2 && /[a-z]{3}/.test(text)) {
      cell.style.minWidth = `${Math.min(2.7 * Math.sqrt(text.length), most).toFixed(1)}ch`;
    }
  }

  // On a phone, a table of verdicts becomes cards, in which each value carries its heading.
  for (const table of document.querySelectorAll(".bd-article table:has(.verdict)")) {
    for (const cell of table.querySelectorAll("td")) {
      cell.dataset.heading = table.rows[0].cells[cell.cellIndex].textContent;
      cell.classList.toggle("refold-empty", cell.textContent.trim() === "–");
    }
  }

  for (const frame of document.querySelectorAll(".bd-article .pst-scrollable-table-container")) {
    const hint = element("p", { class: "refold-hint" }, "Scroll sideways for more columns →");
    const update = () => {
      const scrolls = frame.scrollWidth > frame.clientWidth + 1;
      const [names, ...others] = [...frame.querySelector("tr").cells].map((cell) => cell.offsetWidth);
      frame.classList.toggle("refold-pinned", scrolls && names + Math.max(...others) <= frame.clientWidth);
      if (!scrolls) hint.remove();
      else if (!hint.isConnected) frame.before(hint);
    };
    const observer = new ResizeObserver(update);
    for (const part of [frame, ...frame.children]) observer.observe(part);
  }

  // A link to evidence must not end at a section in which all of it is folded away.
  function unfoldTarget() {
    const section = document.getElementById(decodeURIComponent(location.hash.slice(1)));
    const results = [...(section?.querySelectorAll(".cell_output :is(img, table)") ?? [])];
    const folds = results.map((result) => result.closest("details:not([open])"));
    if (folds.every(Boolean)) for (const fold of folds) fold.open = true;
  }
  addEventListener("hashchange", unfoldTarget);
  unfoldTarget();

  for (const image of document.querySelectorAll(":is(.cell_output, .refold-headlines) img")) {
    const link = element("a", { href: image.src, class: "refold-enlarge" });
    image.replaceWith(link);
    link.append(image, element("span", { class: "refold-hint" }, "Open at full size"));
  }

  // A link to a section of this page loads nothing, so the drawer would stay open over it.
  document.addEventListener("click", ({ target }) => target.closest("a")?.closest("dialog")?.close());
});
