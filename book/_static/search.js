// Sphinx's search drops numbers. This puts first the sections that are named for a figure, table,
// algorithm or proposition of the papers, where a query holds "Figure 5.2", "fig. 4" or "5.1".
// It finds a table without a number too, from a query such as "recourse table".
document.addEventListener("DOMContentLoaded", () => {
  if (typeof Search === "undefined") return;
  const IN_QUERY = /\b(?:(fig|tab|alg|prop)[a-z]*\.?\s*)?(\d+(?:\.\d+)?)\b/i;
  const IN_HEADING = /\b(fig|tab|alg|prop)[a-z]* (\d+(?:\.\d+)?(?:(?:, | and | to )\d+(?:\.\d+)?)*)/gi;

  // A heading may name several, as "Propositions 1 and 3" and "Figures 6 to 8" do.
  const names = (heading, kind, number) =>
    [...heading.matchAll(IN_HEADING)].some(([, itsKind, list]) => {
      const numbers = list.match(/[\d.]+/g);
      const inRange = list.includes(" to ") && +numbers[0] < number && number < +numbers.at(-1);
      const sameKind = !kind || kind.toLowerCase() === itsKind.toLowerCase();
      return sameKind && (numbers.includes(number) || inRange);
    });

  // The sections whose titles pass the test, as Sphinx's results.
  function sections(test) {
    const { alltitles, docnames, filenames, titles } = Search._index;
    return Object.entries(alltitles)
      .filter(([title]) => test(title))
      .flatMap(([title, places]) =>
        places.map(([page, id]) => {
          const shown = `${title} (${titles[page]})`;
          return [docnames[page], shown, id ? `#${id}` : "", null, Infinity, filenames[page]];
        }),
      );
  }

  function sectionsNamed(query) {
    const [match, kind, number] = query.match(IN_QUERY) ?? [];
    const words = query.replace(match, "").toLowerCase().match(/[a-z]{3,}/g) ?? [];
    if (!number || (!kind && words.length && !number.includes("."))) return [];
    const otherWords = ([page, shown]) =>
      words.filter((word) => `${page} ${shown}`.toLowerCase().includes(word)).length;
    const named = sections((title) => names(title, kind, number));
    return named.sort((a, b) => otherWords(b) - otherWords(a));
  }

  // The chapters' sections that are named for a table or a figure, on the pages that were `found`.
  // A heading with the whole query in it, such as "Fold a loss table", is a better answer.
  function sectionsOfKind(query, found) {
    const [kind] = query.toLowerCase().match(/\b(table|figure)\b/) ?? [];
    const having = (words) => sections((title) => title.toLowerCase().includes(words));
    if (!kind || /\d/.test(query) || having(query.trim().toLowerCase()).length) return [];
    const chapters = found.map(([page]) => page).filter((page) => page.startsWith("notebooks/"));
    return having(kind).filter(([page]) => chapters.includes(page));
  }

  // Sphinx shows the results from the last to the first.
  const byWords = Search._performSearch;
  Search._performSearch = (query, ...terms) => {
    const found = byWords(query, ...terms);
    const named = [...sectionsNamed(query), ...sectionsOfKind(query, found)].reverse();
    const isNew = ([page, , id]) => !named.some((other) => other[0] === page && other[2] === id);
    return [...found.filter(isNew), ...named];
  };
});
