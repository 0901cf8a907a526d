// Sorts and filters the table of students.
const body = document.querySelector("tbody");
const headers = [...document.querySelectorAll("thead th")];
const scroller = body.closest(".scroll");
const nameBox = document.getElementById("name");
const kindBox = document.getElementById("kind");
const filtered = document.getElementById("filtered");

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

// The view is kept in the browser's history, so that going back from a student's page finds it as it was.
const view = { column: 0, sign: 1, name: "", kind: "", all: false, left: 0, ...history.state };
const remember = (changes) => history.replaceState(Object.assign(view, changes), "");

function show(changes) {
  remember(changes);
  const { column, sign, kind } = view;
  const name = fold(view.name.trim());
  const matches = students.filter((s) => s.name.includes(name) && (!kind || s.kinds.includes(kind)));
  matches.sort((a, b) => sign * (a.keys[column] - b.keys[column]) || a.keys[0] - b.keys[0]);
  body.replaceChildren(...matches.map((s) => s.row));
  body.classList.toggle("all", view.all);
  headers.forEach((header) => header.removeAttribute("aria-sort"));
  headers[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  document.getElementById("shown").value = matches.length;
  // It is part of the table's head, so that each printed sheet has it.
  const filters = [view.name.trim(), kind && kindBox.selectedOptions[0].text].filter(Boolean);
  filtered.hidden = matches.length === students.length;
  filtered.querySelector("span").textContent = `${filters.join(", ")} (${matches.length} / ${students.length})`;
}

headers.forEach((header, column) =>
  header.addEventListener("click", () => show({ column, sign: column === view.column ? -view.sign : 1 })),
);
nameBox.addEventListener("input", () => show({ name: nameBox.value }));
kindBox.addEventListener("change", () => show({ kind: kindBox.value }));
document.getElementById("more").addEventListener("click", () => show({ all: true }));
// Any click may leave the page, also from an entry that a link within the page has just added to the history.
addEventListener("click", () => remember({ left: scroller.scrollLeft }));

// Paper cannot be unfolded.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  folded.forEach((details) => (details.open = true));
});
addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)));

if (history.state) {
  nameBox.value = view.name;
  kindBox.value = view.kind;
  // Grading again may have taken a column or a kind of finding away.
  show({ column: view.column < headers.length ? view.column : 0, kind: kindBox.value });
  kindBox.value = view.kind;
  scroller.scrollLeft = view.left;
}
