// Python has drawn every cell and every explanation. This shows and hides them, and keeps the address in step.
const byId = id => document.getElementById(id);

// On a phone a table's rows become cards, in which each value needs its column's name.
for (const table of document.querySelectorAll("table.rows")) {
  const names = [...table.tHead.rows[0].cells].map(heading => heading.textContent);
  for (const cell of table.querySelectorAll("td")) cell.dataset.label = names[cell.cellIndex];
  table.classList.add("labelled");
}

let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = [...document.querySelectorAll("details:not([open])")];
  for (const fold of openedForPrint) fold.open = true;
});
addEventListener("afterprint", () => openedForPrint.forEach(fold => (fold.open = false)));

if (byId("lookup")) startLookup(JSON.parse(byId("stored").textContent));

function startLookup(stored) {
  const root = byId("lookup");
  const pieces = [...byId("pieces").content.children];
  const cells = [...root.querySelectorAll("[data-cell]")];
  const rows = [...new Set(cells.map(cell => cell.parentElement))];
  const jobOf = row => JSON.parse(row.querySelector("[data-cell]").dataset.cell)[0];
  const piece = number => pieces[number].cloneNode(true);
  let host = 0;
  let variants = stored.usual;
  let chosen = null;

  function hostCalled(name) {
    const inAnyCase = each => each.toLowerCase() === name.trim().toLowerCase();
    return Math.max(stored.hosts.includes(name) ? stored.hosts.indexOf(name) : stored.hosts.findIndex(inAnyCase), 0);
  }

  function drawHost() {
    const [own, costs] = stored.profiles[stored.profileOfHost[host]];
    const before = variants;
    variants = [...stored.usual];
    for (const [place, variant] of own) variants[place] = variant;
    cells.forEach((cell, place) => {
      if (variants[place] !== before[place]) cell.replaceChildren(piece(stored.variants[variants[place]][0]));
    });
    root.querySelectorAll("tfoot td").forEach((cell, column) => (cell.textContent = costs[column]));
  }

  function drawRows() {
    const words = byId("find").value.toLowerCase().split(" ");
    for (const row of rows) {
      const job = jobOf(row);
      const isChanged = stored.changed.includes(job) || row.querySelector(".changed");
      row.hidden =
        !words.every(word => row.textContent.toLowerCase().includes(word)) ||
        Boolean(byId("changed")?.checked && !isChanged) ||
        Boolean(byId("live")?.checked && stored.idle.includes(job));
    }
    for (const heading of root.querySelectorAll("tr.group")) {
      let next = heading.nextElementSibling;
      while (next?.hidden && !next.matches(".group")) next = next.nextElementSibling;
      heading.hidden = !next || next.matches(".group");
    }
    byId("showing").textContent = caption(rows.filter(row => !row.hidden).length);
  }

  function caption(shown) {
    const jobs = `Showing ${shown} of ${rows.length} jobs`;
    const typed = byId("host")?.value;
    if (host) return `${jobs}, as ${stored.hosts[host]} runs them. ${stored.profiles[stored.profileOfHost[host]][2]}`;
    if (typed) return `No ${stored.noun} is called ${typed}. ${jobs}, with no overrides.`;
    return byId("host") ? `${jobs}, with no overrides.` : `${jobs}.`;
  }

  function drawWhy() {
    const cell = markChosen(root, chosen);
    const context = Object.assign(document.createElement("div"), {className: "small"});
    if (!cell) {
      context.textContent = "Click a cell to see why it gets its model.";
      return byId("why").replaceChildren(context);
    }
    const heading = root.querySelector("thead tr").cells[cell.cellIndex].textContent;
    context.textContent = [chosen[0], heading, ...(host ? [stored.hosts[host]] : [])].join(" · ");
    byId("why").replaceChildren(context, ...stored.variants[variants[cells.indexOf(cell)]].slice(1).map(piece));
  }

  function draw() {
    drawHost();
    drawRows();
    drawWhy();
  }

  function suggestHosts() {
    const typed = byId("host").value.toLowerCase();
    const names = stored.hosts.slice(1).filter(name => name.toLowerCase().includes(typed));
    byId("host-names").replaceChildren(...names.slice(0, 50).map(name => new Option("", name)));
  }

  function writeAddress() {
    const parts = {...(host && {host: stored.hosts[host]}), ...(chosen && {job: chosen[0], scenario: chosen[1]})};
    history.replaceState(null, "", `#${new URLSearchParams(parts)}`);
  }

  function readAddress() {
    const parts = new URLSearchParams(location.hash.slice(1));
    if (!parts.has("host") && !parts.has("job")) return;
    if (byId("host")) byId("host").value = parts.get("host") ?? "";
    host = hostCalled(parts.get("host") ?? "");
    chosen = parts.has("job") ? [parts.get("job"), parts.get("scenario") ?? JSON.parse(cells[0].dataset.cell)[1]] : null;
    if (stored.idle.includes(parts.get("job"))) byId("live").checked = false;
    draw();
    (markChosen(root, chosen) ?? root).scrollIntoView({block: chosen ? "center" : "start"});
  }

  byId("switches").hidden = byId("why").hidden = false;
  byId("switches").addEventListener("input", ({target}) => {
    if (target.id === "host") {
      host = hostCalled(target.value);
      suggestHosts();
      writeAddress();
    }
    draw();
  });
  listenToGrid(root, cell => {
    chosen = cell;
    drawWhy();
    writeAddress();
  });
  addEventListener("hashchange", readAddress);
  if (byId("host")) suggestHosts();
  draw();
  readAddress();
}
