const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const search = document.getElementById("search");
const table = document.getElementById("table");
const rows = Array.from(table.tBodies[0].rows, (row) => {
  const cells = Array.from(row.cells, (cell) => cell.textContent);
  return { row, cells, text: plain(cells.join(" ")) };
});

function show() {
  const words = plain(search.value).split(/\s+/);
  const found = rows.filter(({ text }) => words.every((word) => text.includes(word)));
  const body = document.createElement("tbody");
  for (const { row } of found) body.append(row);
  table.tBodies[0].replaceWith(body);
  document.getElementById("count").textContent = `${found.length} of ${rows.length} shown`;
}

const headers = Array.from(table.tHead.rows[0].cells);
const order = new Intl.Collator(undefined, { numeric: true });
headers.forEach((header, column) => header.addEventListener("click", () => {
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of headers) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const compare = header.className === "num" ? (a, b) => (a || -1) - (b || -1) : order.compare;
  rows.sort((a, b) => sign * compare(a.cells[column], b.cells[column]));
  show();
}));
search.addEventListener("input", show);
