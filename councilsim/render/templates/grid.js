// Clicks and arrow keys on a grid. `choose` is given the row's name and the column's.
const MOVES = {ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1]};

function listenToGrid(root, choose) {
  const visit = cell => {
    markChosen(root, JSON.parse(cell.dataset.cell));
    cell.focus();
    choose(JSON.parse(cell.dataset.cell));
  };
  root.addEventListener("click", event => {
    const cell = event.target.closest("[data-cell]");
    if (cell) visit(cell);
  });
  root.addEventListener("keydown", event => {
    if (!event.target.matches("[data-cell]") || !(event.key in MOVES)) return;
    event.preventDefault();
    const next = neighbour(event.target, ...MOVES[event.key]);
    if (next) visit(next);
  });
}

function neighbour(cell, down, right) {
  const rows = [...cell.closest("tbody").rows].filter(row => !row.hidden && row.querySelector("[data-cell]"));
  const next = rows[rows.indexOf(cell.parentElement) + down]?.cells[cell.cellIndex + right];
  return next?.matches("[data-cell]") ? next : null;
}

// The grid is one stop for the Tab key: its chosen cell, or else its first.
function markChosen(root, chosen) {
  const cells = [...root.querySelectorAll("[data-cell]")];
  const wanted = JSON.stringify(chosen);
  const marked = cells.find(cell => JSON.stringify(JSON.parse(cell.dataset.cell)) === wanted);
  for (const cell of cells) {
    cell.tabIndex = cell === (marked ?? cells[0]) ? 0 : -1;
    cell.setAttribute("aria-selected", cell === marked);
  }
  return marked;
}
