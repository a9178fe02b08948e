"use strict";

const numberIn = (cell) => parseFloat(cell.dataset.value);

function makeSortable(table) {
  const headers = [...table.tHead.rows[0].cells];
  const ranked = [...table.tBodies[0].rows];
  const byName = new Intl.Collator(undefined, { numeric: true }).compare;

  function sortBy(header) {
    const { first } = header.dataset;
    const reverse = first === "ascending" ? "descending" : "ascending";
    const order = header.getAttribute("aria-sort") === first ? reverse : first;
    const sign = order === "ascending" ? 1 : -1;
    const compare = (a, b) => {
      if (header.classList.contains("run")) return sign * byName(a.dataset.value, b.dataset.value);
      const [x, y] = [numberIn(a), numberIn(b)];
      // Scores that are not defined come last in either order.
      return isNaN(x) || isNaN(y) ? isNaN(x) - isNaN(y) : sign * (x - y);
    };
    const column = header.cellIndex;
    table.tBodies[0].append(...[...ranked].sort((a, b) => compare(a.cells[column], b.cells[column])));
    for (const each of headers) each.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", order);
  }

  for (const header of headers) {
    header.querySelector("button")?.addEventListener("click", () => sortBy(header));
  }
}

// Colours a heat-map cell. `strength` runs from 0 (blank) to 1 (full colour).
function shade(cell, strength, isBad) {
  cell.style.setProperty("--heat", `${Math.round(100 * Math.min(strength || 0, 1))}%`);
  cell.classList.toggle("bad", isBad);
}

// Fills the class table with the scores, or with their gaps to the best run.
function showClasses(asGaps) {
  const fullShadeGap = 0.1;
  const leader = document.querySelector("#classes [data-leader]");
  const leading = [...leader.cells].map(numberIn);
  for (const row of leader.parentElement.rows) {
    const isGap = asGaps && row !== leader;
    for (const cell of row.querySelectorAll("td")) {
      const value = numberIn(cell) - (isGap ? leading[cell.cellIndex] : 0);
      const sign = isGap && value > 0 ? "+" : "";
      cell.textContent = isNaN(value) ? "-" : sign + (100 * value).toFixed(1);
      if (isGap) shade(cell, Math.abs(value) / fullShadeGap, value < 0);
      else shade(cell, asGaps ? 0 : value, false);
    }
  }
}

// Fills the confusion matrix. Each of `cells` is [true class, predicted class, pixels].
function showConfusion(cells) {
  const table = document.getElementById("matrix");
  const names = [...table.tHead.querySelectorAll("span")].map((each) => each.textContent);
  const totals = names.map(() => 0);
  for (const [row, , pixels] of cells) totals[row] += pixels;
  const grid = [...table.tBodies[0].rows].map((row) => {
    const blanks = names.map(() => document.createElement("td"));
    row.replaceChildren(row.cells[0], ...blanks);
    return blanks;
  });
  const mistakes = [];
  for (const [row, column, pixels] of cells) {
    const cell = grid[row][column];
    const share = pixels / totals[row];
    const pair = `${names[row]} → ${names[column]}`;
    cell.textContent = share < 0.0005 ? "" : (100 * share).toFixed(1);
    cell.title = `${pair}: ${(100 * share).toFixed(2)}%, ${pixels.toLocaleString("en")} pixels`;
    // Mistakes are small shares, which a linear scale would leave blank.
    shade(cell, row === column ? share : Math.sqrt(share), row !== column);
    if (row !== column) mistakes.push({ pair, share });
  }
  listMistakes(mistakes.sort((a, b) => b.share - a.share).slice(0, 10));
}

function listMistakes(mistakes) {
  const items = mistakes.map(({ pair, share }) => {
    const [item, name, amount] = ["li", "span", "span"].map((tag) => document.createElement(tag));
    name.textContent = pair;
    amount.textContent = (100 * share).toFixed(1);
    item.append(name, amount);
    return item;
  });
  document.getElementById("mistakes").replaceChildren(...items);
}

document.querySelectorAll("table.sortable").forEach(makeSortable);

document.getElementById("show-gaps")?.addEventListener("change", (event) => {
  showClasses(event.target.checked);
});
showClasses(false);

const picker = document.getElementById("confusion-run");
if (picker) {
  const matrices = JSON.parse(document.getElementById("confusion-cells").textContent);
  picker.addEventListener("change", () => showConfusion(matrices[picker.selectedIndex]));
  showConfusion(matrices[picker.selectedIndex]);
}
