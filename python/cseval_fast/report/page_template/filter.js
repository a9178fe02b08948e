const filter = document.getElementById("filter");
const fieldsOfRuns = new Map(Object.entries(JSON.parse(filter.dataset.runs)));

// Shows the runs that have the typed text and the chosen values, and the settings that have such a run.
function applyFilter() {
  const text = filter.querySelector("input").value.toLowerCase();
  const chosen = [...filter.querySelectorAll("[data-field]")].map((group) => [
    group.dataset.field,
    [...group.querySelectorAll("[aria-pressed=true]")].map((button) => button.value),
  ]);
  const shown = new Map(
    [...fieldsOfRuns].filter(
      ([name, fields]) =>
        name.toLowerCase().includes(text) &&
        chosen.every(([field, values]) => !values.length || values.includes(fields[field])),
    ),
  );
  for (const header of document.querySelectorAll(":is(#ranking, #classes) tbody .run")) {
    header.parentElement.hidden = !shown.has(header.dataset.value);
  }
  for (const each of document.querySelectorAll("[data-fields]")) {
    const own = Object.entries(JSON.parse(each.dataset.fields));
    const hasRun = [...shown.values()].some((run) => own.every(([field, value]) => run[field] === value));
    each.toggleAttribute("hidden", !hasRun);
  }
  const isWhole = shown.size === fieldsOfRuns.size;
  filter.querySelector("output").value = isWhole ? "" : `Showing ${shown.size} of ${fieldsOfRuns.size} runs. Means still cover all of a setting's runs.`;
}

filter.querySelector("input").addEventListener("input", applyFilter);
for (const button of filter.querySelectorAll("button")) {
  button.addEventListener("click", () => {
    button.setAttribute("aria-pressed", button.getAttribute("aria-pressed") !== "true");
    applyFilter();
  });
}
