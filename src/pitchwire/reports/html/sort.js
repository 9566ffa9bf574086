// Sorts a report's table by the clicked column heading.

function compareCells(a, b) {
  if ("number" in a.dataset && "number" in b.dataset) return a.dataset.number - b.dataset.number;
  return a.textContent.localeCompare(b.textContent, "en", { numeric: true });
}

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.children) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const body = heading.closest("table").tBodies[0];
    const column = heading.cellIndex;
    const compareRows = (a, b) => sign * compareCells(a.cells[column], b.cells[column]);
    body.append(...[...body.rows].sort(compareRows));
  });
}
