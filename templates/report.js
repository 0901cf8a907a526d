// Sorts and filters the table of students.
const body = document.querySelector("tbody");
const headers = [...document.querySelectorAll("thead th")];
const nameBox = document.getElementById("name");
const kindBox = document.getElementById("kind");

const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const students = [...body.rows].map((row, position) => ({
  row,
  name: fold(row.cells[0].textContent),
  kinds: row.dataset.kinds.split(" "),
  // The rows come in order of name. A cell without a score sorts below 0.
  keys: [...row.cells].map((cell, column) => {
    const score = parseFloat(cell.textContent);
    return column === 0 ? position : Number.isNaN(score) ? -1 : score;
  }),
}));

function show() {
  const name = fold(nameBox.value.trim());
  const kind = kindBox.value;
  const matches = students.filter((s) => s.name.includes(name) && (!kind || s.kinds.includes(kind)));
  body.replaceChildren();
  body.append(...matches.map((s) => s.row));
  document.getElementById("shown").value = matches.length;
}

function sortBy(column) {
  const sign = headers[column].getAttribute("aria-sort") === "ascending" ? -1 : 1;
  headers.forEach((header) => header.removeAttribute("aria-sort"));
  headers[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  students.sort((a, b) => sign * (a.keys[column] - b.keys[column]) || a.keys[0] - b.keys[0]);
  show();
}

headers.forEach((header, column) => header.addEventListener("click", () => sortBy(column)));
nameBox.addEventListener("input", show);
kindBox.addEventListener("change", show);
document.getElementById("more").addEventListener("click", () => body.classList.add("all"));
// Going back to the report restores the filters, without an event of their own.
addEventListener("pageshow", () => (nameBox.value || kindBox.value) && show());
