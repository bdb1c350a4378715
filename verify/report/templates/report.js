const claims = [...document.querySelectorAll(".claim")];
const filters = document.querySelector(".filters");
const texts = new Map(claims.map(claim => [claim, claim.textContent.toLowerCase()]));

function filter() {
  const words = filters.querySelector("input").value.toLowerCase().split(/\s+/);
  const tags = [...filters.querySelectorAll("select")].map(select => select.value).filter(Boolean);
  for (const claim of claims) {
    const own = claim.dataset.tags.split(" ");
    claim.hidden = !words.every(word => texts.get(claim).includes(word)) || !tags.every(tag => own.includes(tag));
  }
  for (const group of document.querySelectorAll(".group")) {
    group.hidden = claims.every(claim => claim.hidden || !group.contains(claim));
  }
  filters.querySelector("output").value = `${claims.filter(claim => !claim.hidden).length} of ${claims.length}`;
}

function reveal(hash) {
  const claim = claims.find(claim => hash === `#${encodeURI(claim.id)}`);
  if (!claim) return;
  if (claim.hidden) {
    filters.reset();
    filter();
  }
  claim.open = true;
  claim.scrollIntoView();
}

function trace(graph, node) {
  const edges = [...graph.querySelectorAll(".edge")];
  const traced = new Set();
  for (const [from, to] of node ? [["used", "user"], ["user", "used"]] : []) {
    const reached = new Set([node.dataset.claim]);
    for (const id of reached) {
      traced.add(id);
      for (const edge of edges.filter(edge => edge.dataset[from] === id)) {
        traced.add(edge);
        reached.add(edge.dataset[to]);
      }
    }
  }
  graph.classList.toggle("tracing", Boolean(node));
  for (const part of graph.querySelectorAll("a, .edge")) {
    part.classList.toggle("traced", traced.has(part.dataset.claim ?? part));
  }
}

if (filters) {
  filters.hidden = false;
  filters.addEventListener("input", filter);
  filters.addEventListener("submit", event => event.preventDefault());
  filter();
}
reveal(location.hash);
addEventListener("hashchange", () => reveal(location.hash));
// A second click on the same link changes no hash.
addEventListener("click", event => reveal(event.target.closest("a")?.getAttribute("href")));

for (const graph of document.querySelectorAll(".graph")) {
  for (const type of ["mouseover", "focusin"]) graph.addEventListener(type, event => trace(graph, event.target.closest("a")));
  for (const type of ["mouseleave", "focusout"]) graph.addEventListener(type, () => trace(graph, null));
}

let closed = [];
addEventListener("beforeprint", () => {
  closed = [...document.querySelectorAll("details:not([open], .script)")];
  for (const details of closed) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of closed) details.open = false;
});
