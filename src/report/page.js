// Sorts, filters and opens rows. Only the first rows are laid out, which keeps a long table quick.
for (const table of document.querySelectorAll("table")) {
  const section = table.closest("section");
  const filter = section.querySelector("input");
  const more = section.querySelector(".more");
  const step = Number(more.dataset.step);
  const rows = [...table.tBodies].map((body) => ({ body, cells: body.rows[0].cells }));
  let limit = step;

  const show = () => {
    const words = (filter?.value ?? "").toLowerCase().split(/\s+/).filter(Boolean);
    const text = (row) => (row.text ??= row.body.textContent.toLowerCase());
    const kept = rows.filter((row) => words.every((word) => text(row).includes(word)));
    const shown = kept.slice(0, limit).map((row) => row.body);
    shown.forEach((body) => (body.hidden = false));
    table.replaceChildren(table.tHead);
    shown.forEach((body) => table.append(body));
    more.hidden = kept.length <= limit;
    more.textContent = "Show more (" + (kept.length - limit) + " left)";
  };

  const sort = (heading) => {
    const numeric = heading.classList.contains("n");
    const sign = heading.ariaSort === "descending" || (!heading.ariaSort && !numeric) ? 1 : -1;
    const cell = (row) => row.cells[heading.cellIndex];
    rows.forEach((row) => (row.key = numeric ? Number(cell(row).dataset.value ?? 0) : cell(row).textContent));
    rows.sort((a, b) => sign * ((a.key > b.key) - (a.key < b.key)));
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    show();
    heading.firstChild.focus();
  };

  const toggle = (target) => {
    const row = target.closest("tr[tabindex]");
    if (row) row.ariaExpanded = row.parentNode.classList.toggle("open");
  };

  table.addEventListener("click", ({ target }) => (target.closest("th") ? sort(target.closest("th")) : toggle(target)));
  table.addEventListener("keydown", ({ key, target }) => key === "Enter" && toggle(target));
  filter?.addEventListener("input", () => ((limit = step), show()));
  more.addEventListener("click", () => ((limit += 5 * step), show()));
  addEventListener("beforeprint", () => ((limit = Infinity), show()));
  addEventListener("afterprint", () => ((limit = step), show()));
  show();
}
